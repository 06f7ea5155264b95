package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"
)

// timeoutFlag is a duration, or a number of seconds. 0 is no limit.
type timeoutFlag time.Duration

func (*timeoutFlag) Type() string { return "duration" }

func (t *timeoutFlag) String() string { return "" }

func (t *timeoutFlag) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return errors.New("it must be a time such as 10s, 500ms or 2m")
	}
	*t = timeoutFlag(d)
	return nil
}

func (f *sessionFlags) registerTimeout(cmd *cobra.Command) {
	cmd.Flags().Var(&f.timeout, "timeout", "fail if a call, with the driver's compiling, takes longer than this (default: no limit)")
}

// timed gives work the time that --timeout allows.
func (f *sessionFlags) timed(ctx context.Context, s *session, what string, work func(context.Context) error) error {
	if f.timeout == 0 {
		return work(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(f.timeout))
	defer cancel()
	err := work(ctx)
	if err != nil && errors.Is(err, ctx.Err()) {
		s.abandoned = true
		return fmt.Errorf("timeout: %s did not end within %v", what, time.Duration(f.timeout))
	}
	return err
}
