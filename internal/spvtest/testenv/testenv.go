// Package testenv says what a test does when its machine lacks something. It imports only the standard
// library, since the tests of users link it through spvgentest.
package testenv

import (
	"os"
	"testing"
)

// Missing ends a test that lacks a tool or a device. It skips, but fails if CI is set.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}
