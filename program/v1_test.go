package program

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The sample cannot use all of version 1, so a list that must never change names the rest.
func TestNamesOfVersion1StayKnown(t *testing.T) {
	text, err := os.ReadFile("testdata/v1.names")
	require.NoError(t, err)
	keys, steps, _ := strings.Cut(strings.TrimPrefix(string(text), "keys"), "\nsteps")

	assert.Subset(t, jsonKeys(reflect.TypeFor[planFile](), map[reflect.Type]bool{}), strings.Fields(keys))
	require.NotEmpty(t, steps)
	for op := range strings.FieldsSeq(steps) {
		if _, err := sample().operandsOf(&Step{Op: Op(op)}); err != nil {
			assert.NotContains(t, err.Error(), "unknown operation", op)
		}
	}
}

func jsonKeys(t reflect.Type, seen map[reflect.Type]bool) (keys []string) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || seen[t] {
		return nil
	}
	seen[t] = true
	for field := range t.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(append(keys, key), jsonKeys(field.Type, seen)...)
	}
	return keys
}
