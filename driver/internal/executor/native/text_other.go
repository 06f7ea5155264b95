//go:build !unix && !windows

package native

import "errors"

type text struct{ start uintptr }

func newText([]byte) (*text, error) { return nil, errors.ErrUnsupported }

func (*text) release() {}
