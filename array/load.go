package array

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spvgen/spvgen/internal/sys/infile"
)

// maxDeflation is the most that deflate can shrink data by.
const maxDeflation = 1032

// Load reads one array: a .npy file, the member of a .npz archive named as in "weights.npz:bias",
// an archive's only member, or a .png file, as [FromImage] gives it. Its errors name the file.
func Load(path string) (*Array, error) {
	arrays, err := LoadAll(path)
	if err != nil {
		return nil, err
	}
	if len(arrays) != 1 {
		return nil, fmt.Errorf("%s holds %d arrays; name one, as in %s:NAME", path, len(arrays), path)
	}
	return arrays[0], nil
}

// LoadAll is like Load, but returns all members of an archive, in the order in which they were saved.
func LoadAll(path string) ([]*Array, error) {
	member := ""
	if before, after, ok := strings.Cut(path, ".npz:"); ok {
		path, member = before+".npz", after
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	content, err := randomAccess(f)
	if err != nil {
		return nil, err
	}
	arrays, err := readArrays(content, member)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return arrays, nil
}

// randomAccess leaves a regular file on disk, and reads a pipe into memory.
func randomAccess(f *os.File) (*io.SectionReader, error) {
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		return io.NewSectionReader(f, 0, info.Size()), nil
	}
	data, err := infile.ReadOpen(f, infile.MaxStream)
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

func readArrays(file *io.SectionReader, member string) ([]*Array, error) {
	var magic [len(pngMagic)]byte
	_, _ = file.ReadAt(magic[:], 0) // a shorter file has neither mark
	if string(magic[:2]) == "PK" {
		return readNPZ(file, member)
	}
	if member != "" {
		return nil, errors.New("not a .npz archive")
	}
	read := func(file *io.SectionReader) (*Array, error) { return readNPY(file, file.Size()) }
	if string(magic[:]) == pngMagic {
		read = readPNG
	}
	a, err := read(file)
	if err != nil {
		return nil, err
	}
	return []*Array{a}, nil
}

func readNPZ(file *io.SectionReader, member string) ([]*Array, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no member is written out
		return nil, fmt.Errorf("the .npz archive is cut short or damaged: %w", err)
	}
	members, err := chooseMembers(archive.File, member)
	if err != nil {
		return nil, err
	}
	if err := checkDeclaredSizes(members, file.Size()); err != nil {
		return nil, err
	}
	arrays := make([]*Array, len(members))
	for i, m := range members {
		if arrays[i], err = readMember(m); err != nil {
			return nil, fmt.Errorf("member %.80q: %w", m.Name, err)
		}
	}
	return arrays, nil
}

// chooseMembers returns the member of the given name, or all of them if it is empty.
func chooseMembers(members []*zip.File, want string) ([]*zip.File, error) {
	var names []string
	for _, m := range members {
		name, ok := strings.CutSuffix(m.Name, ".npy")
		switch {
		case !ok && want == "":
			return nil, fmt.Errorf("this zip archive holds %.80q, so it is not a .npz file; save arrays with numpy.savez", m.Name)
		case want != "" && (name == want || m.Name == want):
			return []*zip.File{m}, nil
		}
		names = append(names, name)
	}
	if want != "" {
		return nil, fmt.Errorf("it has no array %q, only: %.400s", want, strings.Join(names, ", "))
	}
	return members, nil
}

// checkDeclaredSizes refuses sizes that the archive cannot hold, before any memory is taken for them.
func checkDeclaredSizes(members []*zip.File, archiveSize int64) error {
	packedLeft, unpackedLeft := uint64(archiveSize), uint64(MaxBytes)
	for _, m := range members {
		most := m.CompressedSize64
		if m.Method != zip.Store {
			most *= maxDeflation
		}
		if m.CompressedSize64 > packedLeft || m.UncompressedSize64 > most {
			return fmt.Errorf("the .npz archive is too short for the %d bytes that it declares for %.80q", m.UncompressedSize64, m.Name)
		}
		if m.UncompressedSize64 > unpackedLeft {
			return fmt.Errorf("the .npz archive unpacks to more than the limit of %d GiB", MaxBytes>>30)
		}
		packedLeft -= m.CompressedSize64
		unpackedLeft -= m.UncompressedSize64
	}
	return nil
}

func readMember(m *zip.File) (*Array, error) {
	r, err := m.Open()
	if err != nil {
		return nil, err
	}
	a, err := readNPY(r, int64(m.UncompressedSize64))
	if err == nil {
		_, err = io.Copy(io.Discard, r) // the checksum is compared at the end
	}
	return a, errors.Join(err, r.Close())
}
