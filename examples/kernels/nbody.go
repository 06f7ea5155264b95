package main

import (
	"math"

	"github.com/spvgen/spvgen/gpu"
)

// Vec is a point or a direction in space.
type Vec struct{ X, Y, Z float32 }

func (v Vec) add(w Vec) Vec       { return Vec{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }
func (v Vec) sub(w Vec) Vec       { return Vec{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }
func (v Vec) scale(s float32) Vec { return Vec{v.X * s, v.Y * s, v.Z * s} }
func (v Vec) dot(w Vec) float32   { return v.X*w.X + v.Y*w.Y + v.Z*w.Z }

// Body is a mass at a point.
type Body struct {
	At   Vec
	Mass float32
}

// softening keeps the force between close bodies finite.
const softening = 0.01

// NBody moves bodies under each other's gravity, for some steps of length dt.
//
//spvgen:kernel
func NBody(bodies []Body, velocities []Vec, dt float32, steps int) {
	for range steps {
		gpu.For(len(bodies), func(i int) {
			at := bodies[i].At
			var pull Vec
			for _, other := range bodies {
				d := other.At.sub(at)
				squared := d.dot(d) + softening
				distance := float32(math.Sqrt(float64(squared)))
				pull = pull.add(d.scale(other.Mass / (squared * distance)))
			}
			velocities[i] = velocities[i].add(pull.scale(dt))
		})
		gpu.For(len(bodies), func(i int) {
			bodies[i].At = bodies[i].At.add(velocities[i].scale(dt))
		})
	}
}
