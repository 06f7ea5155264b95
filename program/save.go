package program

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"github.com/spvgen/spvgen/internal/sys/atomicfile"
	"github.com/spvgen/spvgen/internal/sys/infile"
)

// Save writes the module to spvPath, with the plan and any large constants beside it. It replaces neither the
// program's source, nor a read-only file, nor a file beside spvPath that Save did not write for that path.
// If it fails, the old files are left whole.
func (p *Program) Save(spvPath string) error {
	defer runtime.KeepAlive(p) // its globals may lie in a mapped file
	if err := p.Validate(); err != nil {
		return err
	}
	old, err := replaceablePlan(spvPath)
	if err != nil {
		return err
	}
	if source := p.sourceAt(spvPath); source != "" {
		return fmt.Errorf("cannot write %s: it is the source %s", spvPath, source)
	}
	globals, data := storeGlobals(p.Globals)
	encoded := sync.OnceValues(func() (Files, error) { return p.encode(globals, data) })
	var outputs []atomicfile.File
	if len(data) > 0 {
		// The checksums and the plan are worked out while the data is written.
		var group sync.WaitGroup
		group.Go(func() { _, _ = encoded() }) // the files below report its error
		defer group.Wait()
		if err := checkData(spvPath, old, data); err != nil {
			return err
		}
		outputs = append(outputs, atomicfile.Bytes(DataPath(spvPath), data...))
	}
	part := func(path string, of func(Files) []byte) atomicfile.File {
		return atomicfile.File{Path: path, Write: func(w io.Writer) error {
			files, err := encoded()
			if err == nil {
				_, err = w.Write(of(files))
			}
			return err
		}}
	}
	err = atomicfile.Write(append(outputs,
		part(spvPath, func(f Files) []byte { return f.SPIRV }),
		part(PlanPath(spvPath), func(f Files) []byte { return f.Plan }))...)
	// Without the old plan, nothing would show a later Save that the old data is ours.
	if err == nil && len(data) == 0 && old.DataCRC != "" && checkData(spvPath, old, nil) == nil && atomicfile.Check(DataPath(spvPath)) == nil {
		_ = os.Remove(DataPath(spvPath)) // the new program is whole either way
	}
	return err
}

// CheckSave returns what would keep any program from being saved at spvPath.
func CheckSave(spvPath string) error {
	if err := atomicfile.Check(spvPath, PlanPath(spvPath)); err != nil {
		return err
	}
	_, err := replaceablePlan(spvPath)
	return err
}

// replaceablePlan returns the header of the plan that is there, if any, and refuses a file that is not one.
func replaceablePlan(spvPath string) (old planHeader, err error) {
	path := PlanPath(spvPath)
	if !infile.HasContent(path) {
		return old, nil
	}
	text, err := infile.Read(path, infile.MaxSmall)
	if err != nil {
		return old, err
	}
	if infile.DecodeJSON(text, &old) != nil || old.Format != formatName {
		return old, notOurs(path, "a launch plan")
	}
	// OUT and OUT.spv have the same plan path.
	twin, cut := strings.CutSuffix(spvPath, ".spv")
	if !cut {
		twin += ".spv"
	}
	if old.describes(twin) && !old.describes(spvPath) {
		return old, fmt.Errorf("cannot write %s: it is the plan of %s; choose another name for the output", path, twin)
	}
	return old, nil
}

func (h planHeader) describes(spvPath string) bool {
	if !infile.HasContent(spvPath) {
		return false
	}
	module, err := infile.Read(spvPath, infile.MaxSmall)
	return err == nil && hash(module) == h.SPIRVHash
}

// checkData accepts a data file that is missing, belongs to the old plan, or already holds data.
func checkData(spvPath string, old planHeader, data [][]byte) error {
	path := DataPath(spvPath)
	if !infile.HasContent(path) {
		return nil
	}
	mapped, err := infile.Map(path)
	if err != nil {
		return err
	}
	defer mapped.Release()
	if sum := checksum(mapped.Content); sum != old.DataCRC && sum != checksum(data...) {
		return notOurs(path, "the data of a plan beside it")
	}
	return nil
}

func notOurs(path, want string) error {
	return fmt.Errorf("cannot write %s: the file there is not %s; move it, or choose another name for the output", path, want)
}

var lineAndColumn = regexp.MustCompile(`(:\d+){1,2}$`)

// sourceAt returns the file in the program's locations that path is, or "".
func (p *Program) sourceAt(path string) string {
	sources := map[string]bool{}
	for _, k := range p.Kernels {
		sources[lineAndColumn.ReplaceAllString(k.Loc, "")] = true
	}
	for _, m := range p.Messages {
		sources[lineAndColumn.ReplaceAllString(m.Loc, "")] = true
	}
	output, err := os.Stat(path)
	for source := range sources {
		if info, sourceErr := os.Stat(source); err == nil && sourceErr == nil && os.SameFile(info, output) {
			return source
		}
	}
	return ""
}
