package main

import (
	"archive/zip"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"spvgen": main})
}

func TestScripts(t *testing.T) {
	spvtest.Tool(t, "spirv-val")
	for _, name := range devices.Names {
		devices.Get(t, name)
	}
	examples, err := filepath.Abs("../../examples")
	require.NoError(t, err)
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "utf16": saveAsUTF16, "zip": zipFiles, "model": unpackModel},
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", examples)
			env.Setenv("HOME", env.WorkDir)
			if files, ok := os.LookupEnv("VK_DRIVER_FILES"); ok {
				env.Setenv("VK_DRIVER_FILES", files)
			}
			return nil
		},
	})
}

// unpackModel is the script command "model NAME", which makes a folder of that name with one of package onnx's test models.
func unpackModel(ts *testscript.TestScript, _ bool, args []string) {
	archive, err := zip.OpenReader("../../onnx/testdata/cases.zip")
	ts.Check(err)
	folder, err := fs.Sub(archive, args[0])
	ts.Check(err)
	ts.Check(errors.Join(os.CopyFS(ts.MkAbs(args[0]), folder), archive.Close()))
}

// exits is the script command "exits CODE PROGRAM ARGUMENT...".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("expected exit code %s, got %v", args[0], err)
	}
}
