// Command gpucode prints what the compilers of AMD's and Intel's GPUs make of some programs: the registers, the spills
// and the inner loop of each kernel. Mesa's drivers can compile without a GPU. Nothing runs.
//
//	go run ./driver/internal/gpucode [-gpu NAME] [-target NAME] [-asm] FILE.mlir...
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	actAsChild()
	only := flag.String("gpu", "", "only the GPUs whose names contain this")
	as := flag.String("target", "", "compile for this target, and not for each GPU's own")
	assembly := flag.Bool("asm", false, "print what the drivers print, in place of the tables")
	flag.Parse()
	for _, g := range gpus {
		if !strings.Contains(g.name, *only) {
			continue
		}
		fmt.Printf("\n### %s\n\n", g.name)
		if err := g.missing(); err != nil {
			fmt.Printf("Left out: %v.\n", err)
			continue
		}
		dump, err := g.compile(flag.Args(), append(g.dumps, targetVariable+"="+*as)...)
		switch {
		case err != nil:
			fmt.Fprintln(os.Stderr, "gpucode:", err)
			os.Exit(1)
		case *assembly:
			fmt.Print(dump)
		default:
			printTable(g.kernels(dump))
		}
	}
}

func printTable(kernels []kernel) {
	fmt.Println("| Program | Kernel | Registers | Spills | Inner loop | Multiply-adds | Share | Matrix products | Workgroup memory | Buffers |")
	fmt.Println("| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
	for _, k := range kernels {
		l := k.loop
		fmt.Printf("| %s | %s | %d | %d | %d | %d | %.2f | %d | %d | %d |\n", strings.TrimSuffix(filepath.Base(k.path), ".mlir"), k.name,
			k.registers, k.spills, l.length(), l[multiplyAdd], l.share(), l[matrixProduct], l[sharedAccess], l[bufferAccess])
	}
}
