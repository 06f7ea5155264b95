// Package tune searches for the fastest schedules on a device, and keeps them in a file.
package tune

import (
	"fmt"

	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/sys/infile"
)

// version is that of the file format. Files of every earlier version must keep loading.
const version = 1

// File is the content of a tuning file.
type File struct {
	Version int `json:"version"`
	// Device names where the times were taken. It is only a note.
	Device  string  `json:"device"`
	Kernels []Entry `json:"kernels"`
}

// Entry is the schedule for the kernels with one signature.
type Entry struct {
	Signature string             `json:"signature"`
	Schedule  *schedule.Schedule `json:"schedule"`
}

// Schedules reads a tuning file into the form that the compiler takes. No data means no file.
func Schedules(data []byte) (map[string]string, error) {
	if data == nil {
		return nil, nil
	}
	var f File
	// A newer version may not fit this struct, and is better reported as newer.
	err := infile.DecodeJSON(data, &f)
	switch {
	case f.Version > version:
		return nil, fmt.Errorf("the tuning file has version %d, but this spvgen only reads up to %d", f.Version, version)
	case err != nil:
		return nil, fmt.Errorf("the tuning file is not valid: %w", err)
	case f.Version < 1 || f.Kernels == nil:
		return nil, fmt.Errorf("this is not a tuning file: it lacks the version or the kernels")
	}
	for i, e := range f.Kernels {
		if e.Signature == "" || e.Schedule == nil {
			return nil, fmt.Errorf("kernel %d of the tuning file lacks its signature or its schedule", i)
		}
	}
	return f.schedules(), nil
}

func (f *File) schedules() map[string]string {
	tuned := map[string]string{}
	for _, e := range f.Kernels {
		tuned[e.Signature] = e.Schedule.String()
	}
	return tuned
}
