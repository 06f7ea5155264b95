package infile

import (
	"bytes"
	"fmt"
	"strings"
)

// Kind is a kind of file, as an error names it.
type Kind string

// The kinds that spvgen reads.
const (
	MLIR  Kind = "MLIR text"
	SPIRV Kind = "a SPIR-V binary"
	JSON  Kind = "JSON"
	NPY   Kind = "a .npy file"
)

// signature tells a kind of file by how it starts.
type signature struct {
	kind   Kind
	starts []string
	advice string
}

var binaries = []signature{
	{SPIRV, []string{"\x03\x02\x23\x07", "\x07\x23\x02\x03"}, "'spvgen deserialize' turns it into MLIR, and 'spvgen run' takes it if its name ends in .spv"},
	{NPY, []string{"\x93NUMPY"}, "an array is given with --input @FILE"},
	{"a .png file", []string{"\x89PNG"}, "a picture is given with --input @FILE"},
	{"a JPEG, GIF, TIFF or OpenEXR picture", []string{"\xFF\xD8\xFF", "GIF8", "II*\x00", "MM\x00*", "v/1\x01"}, "save it as .png or .npy"},
	{"MLIR bytecode", []string{"ML\xEFR"}, "turn it into text with mlir-opt"},
	{"a zip archive, such as a .npz file or a PyTorch checkpoint", []string{"PK\x03\x04"}, ""},
	{"a compressed file", []string{"\x1F\x8B", "\x28\xB5\x2F\xFD", "\xFD7zXZ"}, "unpack it first"},
	{"a GGUF file", []string{"GGUF"}, "it holds weights but no program; give it to one with --parameters"},
	{"LLVM bitcode", []string{"BC\xC0\xDE"}, ""},
	{"a Python pickle", []string{"\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05"}, ""},
	{"UTF-32 text", []string{"\xFF\xFE\x00\x00", "\x00\x00\xFE\xFF"}, "save it as UTF-8"},
}

// texts are matched with the first line that is not blank or a // comment.
var texts = []signature{
	{"SPIR-V assembly", []string{"; SPIR-V", "OpCapability "}, "assemble it with spirv-as"},
	{"GLSL", []string{"#version 1", "#version 3", "#version 4"}, "compile it with glslangValidator -V"},
	{"LLVM IR", []string{"; ModuleID"}, ""},
	{"a Git LFS pointer", []string{"version https://git-lfs"}, "fetch the file with 'git lfs pull'"},
	{"a SPIR-V binary that was saved as text", []string{"\x03\x02\x23\x07"}, "write it with -o, since PowerShell's > recodes its input"},
	{MLIR, []string{"module ", "func.func ", "spirv.module ", "#map", `"builtin.module"`}, ""},
	{JSON, []string{"{", "["}, ""},
}

// Expect returns an error if data is plainly another kind of file than want. It looks only at the start.
func Expect(data []byte, want Kind) error {
	found := identify(data[:min(len(data), 4096)])
	switch {
	case found.kind == "" || found.kind == want:
		return nil
	case found.advice == "":
		return fmt.Errorf("this is %s, not %s", found.kind, want)
	}
	return fmt.Errorf("this is %s, not %s; %s", found.kind, want, found.advice)
}

func identify(head []byte) signature {
	if s := match(binaries, string(head)); s.kind != "" {
		return s
	}
	if lacksMark(head) {
		return signature{kind: "UTF-16 text with no byte order mark", advice: "save it as UTF-8"}
	}
	for line := range strings.Lines(string(Text(head))) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "{-#"):
			return signature{kind: MLIR}
		case line != "" && !strings.HasPrefix(line, "//"):
			return match(texts, line)
		}
	}
	return signature{}
}

// lacksMark reports whether every other one of the first bytes is zero.
func lacksMark(head []byte) bool {
	const sample = 8
	if len(head) < sample || bytes.Count(head[:sample], []byte{0}) != sample/2 {
		return false
	}
	return head[0]|head[2]|head[4]|head[6] == 0 || head[1]|head[3]|head[5]|head[7] == 0
}

func match(signatures []signature, head string) signature {
	for _, s := range signatures {
		for _, start := range s.starts {
			if strings.HasPrefix(head, start) {
				return s
			}
		}
	}
	return signature{}
}
