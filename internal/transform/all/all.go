// Package all defines every op that a transform script may use, when it is imported.
package all

import (
	_ "github.com/spvgen/spvgen/internal/transform"
)
