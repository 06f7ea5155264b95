package main

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"strings"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/testscript"
)

// saveAsUTF16 is the script command "utf16 FILE...", which saves files again as PowerShell does.
func saveAsUTF16(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		text := "\ufeff" + strings.ReplaceAll(ts.ReadFile(file), "\n", "\r\n")
		data, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(text)))
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs(file), data, 0o600))
	}
}

// zipFiles is the script command "zip ARCHIVE FILE...".
func zipFiles(ts *testscript.TestScript, _ bool, args []string) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, file := range args[1:] {
		w, err := archive.Create(file)
		ts.Check(err)
		_, err = io.WriteString(w, ts.ReadFile(file))
		ts.Check(err)
	}
	ts.Check(archive.Close())
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data.Bytes(), 0o600))
}
