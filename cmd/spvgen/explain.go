package main

import (
	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/internal/device/standalone"
	"github.com/spvgen/spvgen/internal/tools/explain"
	"github.com/spvgen/spvgen/target"
)

func explainCommand() *cobra.Command {
	var flags compileFlags
	var shader standaloneFlags
	var targetName, output string
	cmd := &cobra.Command{
		Use:   "explain FILE -o OUT.html",
		Short: "Show how a function is compiled, as one web page",
		Args:  cobra.MatchAll(oneFile, func(cmd *cobra.Command, _ []string) error { return shader.check(cmd) }),
		RunE: action(func(_ *cobra.Command, args []string) error {
			if err := checkOutputs(append(flags.files(targetName), sourceFiles(args[0])...), output); err != nil {
				return err
			}
			t, err := target.Load(targetName)
			if err != nil {
				return err
			}
			options, err := flags.options(t)
			if err != nil {
				return err
			}
			src, _, err := flags.read(args[0], nil)
			if err != nil {
				return err
			}
			module, err := src.parse()
			if err != nil {
				return err
			}
			var choices *standalone.Options
			if shader.apply(module, &options) {
				choices = &shader.Options
			}
			page, err := explain.Page(module, explain.Source{Name: src.name, Text: src.text}, options, choices)
			if err != nil {
				return err
			}
			return writeOutput(output, page)
		}),
	}
	flags.register(cmd)
	shader.register(cmd)
	registerTarget(cmd, &targetName)
	cmd.Flags().StringVarP(&output, "output", "o", "", "the page's `path`")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}
