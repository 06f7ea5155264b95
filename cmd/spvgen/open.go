package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/target"
)

// registerChecks adds the flags that let a program be checked for a device that is not at hand.
func (f *sessionFlags) registerChecks(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.sanitize, "sanitize", false,
		"on the device go, fail at an access out of bounds, a use of uninitialized memory, a race or a bad barrier")
	cmd.Flags().BoolVar(&f.strict, "strict", false,
		"on the device go, take every freedom that Vulkan allows the target, as the worst GPU might")
	cmd.Flags().StringVar(&f.target, "target", "",
		"compile for this `target`, whose limits the device go takes on (default: the device's own)")
}

// open opens the session's device, and chooses the target to compile for.
func (f *sessionFlags) open(s *session) (err error) {
	if f.target != "" {
		if s.target, err = target.Load(f.target); err != nil {
			return err
		}
		s.target.Sanitized = f.sanitize
	} else if s.program != nil {
		s.target = s.program.Target
	}
	if (f.sanitize || f.strict) && f.device == "auto" {
		f.device = soft.Name
	}
	if f.sanitize && f.device != soft.Name {
		return fmt.Errorf("--sanitize needs --device %s, not %s", soft.Name, f.device)
	}
	if f.strict && f.device != soft.Name {
		return fmt.Errorf("--strict needs --device %s, not %s", soft.Name, f.device)
	}
	if s.device, err = driver.Open(f.device); err != nil {
		return err
	}
	if s.device.Target().Name == soft.Name {
		s.preferred = f.device == "auto" && s.device.Target().Abreast
		s.fellBack = f.device == "auto" && !s.preferred
		if err = s.device.Close(); err != nil {
			return err
		}
		if s.device, err = soft.Open(soft.Options{Target: s.target, Sanitize: f.sanitize, Strict: f.strict}); err != nil {
			return err
		}
	}
	if s.target == nil {
		s.target = s.device.Target()
	}
	f.lines = f.sanitize
	return nil
}

// prepareAnywhere lets auto go on to a software driver with a shader or a compiled program that the executor cannot compile.
func (f *sessionFlags) prepareAnywhere(s *session) error {
	err := f.prepare(s)
	if !s.preferred || s.text != nil {
		return err
	}
	if err == nil && s.executable.Interpreted(context.Background()) == nil || err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	other, openErr := driver.Open("0")
	if openErr != nil {
		return err
	}
	second := *s
	if second.device = other; other.Target().Name == soft.Name || f.prepare(&second) != nil {
		return cmp.Or(other.Close(), err)
	}
	first := s.device
	*s = second
	return first.Close()
}
