// Dist builds the release archives and their checksums. It runs in the root of the module, as `make dist`.
// The same commit and Go release give the same bytes.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/sys/atomicfile"
)

const command = "./cmd/spvgen"

func main() {
	log.SetFlags(0)
	version := flag.String("version", "devel", "what spvgen --version prints, and part of each archive's name")
	out := flag.String("o", "dist", "the folder to write to")
	flag.Parse()
	if err := release(*version, *out, flag.Args()); err != nil {
		log.Fatal("dist: ", err)
	}
}

// release writes an archive for each system, which is given as GOOS/GOARCH.
func release(version, out string, systems []string) error {
	var files []atomicfile.File
	var sums []byte
	for _, system := range systems {
		goos, goarch, _ := strings.Cut(system, "/")
		b := build{version, goos, goarch}
		name, archive, err := b.archive()
		if err != nil {
			return fmt.Errorf("%s: %w", system, err)
		}
		log.Print(name)
		files = append(files, atomicfile.Bytes(filepath.Join(out, name), archive))
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	return atomicfile.Write(append(files, atomicfile.Bytes(filepath.Join(out, "SHA256SUMS"), sums))...)
}

type build struct{ version, goos, goarch string }

func (b build) archive() (name string, data []byte, err error) {
	executable, err := b.executable()
	if err != nil {
		return "", nil, err
	}
	licences, err := b.licences()
	if err != nil {
		return "", nil, err
	}
	documents, err := readDocuments()
	if err != nil {
		return "", nil, err
	}
	members := append([]member{executable, licences}, documents...)
	folder := fmt.Sprintf("spvgen-%s-%s-%s", b.version, b.goos, b.goarch)
	if b.goos == "windows" {
		data, err = zipped(folder, members)
		return folder + ".zip", data, err
	}
	data, err = tarred(folder, members)
	return folder + ".tar.gz", data, err
}

// goCommand runs go with none of the caller's settings that change the code.
func (b build) goCommand(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+b.goos, "GOARCH="+b.goarch,
		"GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly", "GOWORK=off")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

func (b build) executable() (m member, err error) {
	m = member{name: "spvgen", mode: 0o755}
	if b.goos == "windows" {
		m.name += ".exe"
	}
	dir, err := os.MkdirTemp("", "spvgen-dist")
	if err != nil {
		return m, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // the system clears what is left
	path := filepath.Join(dir, m.name)
	_, err = b.goCommand("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -X main.version="+b.version, "-o", path, command)
	if err == nil {
		m.data, err = os.ReadFile(path)
	}
	return m, err
}

// licences joins those of Go and of every module that is linked in.
func (b build) licences() (m member, err error) {
	m = member{name: "THIRD_PARTY_LICENSES", mode: 0o644}
	const format = `{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}={{.Dir}}{{end}}{{end}}`
	modules, err := b.goCommand("list", "-deps", "-f", format, command)
	if err != nil {
		return m, err
	}
	root, err := b.goCommand("env", "GOROOT")
	if err != nil {
		return m, err
	}
	lines := strings.FieldsFunc(modules+"\nGo="+root, func(r rune) bool { return r == '\n' })
	slices.Sort(lines)
	for _, line := range slices.Compact(lines) {
		name, dir, _ := strings.Cut(line, "=")
		paths, _ := fs.Glob(os.DirFS(dir), "LICENSE*") // it fails only for a bad pattern
		if len(paths) == 0 {
			return m, fmt.Errorf("%s has no licence file in %s", name, dir)
		}
		text, err := os.ReadFile(filepath.Join(dir, paths[0]))
		if err != nil {
			return m, err
		}
		m.data = fmt.Appendf(m.data, "==== %s ====\n\n%s\n\n", name, bytes.TrimRight(text, "\n"))
	}
	return m, nil
}

// readDocuments returns the README with the files that it refers to.
func readDocuments() (members []member, err error) {
	for _, pattern := range []string{"LICENSE", "NOTICE", "README.md", "CHANGELOG.md", "docs/*.*", "docs/guides/*.md", "examples/*.mlir"} {
		paths, _ := filepath.Glob(pattern) // it fails only for a bad pattern
		if len(paths) == 0 {
			return nil, fmt.Errorf("there is no %s; run this in the root of the module", pattern)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			members = append(members, member{filepath.ToSlash(path), 0o644, data})
		}
	}
	return members, nil
}
