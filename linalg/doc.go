// Package linalg defines MLIR's linalg dialect and transforms it.
//
// Nearly every op of the dialect is a loop nest around a scalar body, which [AsStructured] describes.
// Importing the package teaches [ir.Parse] all of its ops.
package linalg
