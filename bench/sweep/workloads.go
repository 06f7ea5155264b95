package main

// workload is a computation, and the sizes at which it is timed.
type workload struct {
	name  string
	build func(s *source) value
	// letters names the dimensions in the order of the sizes below, and work those whose product is the work.
	letters, work                  string
	base, prime, tall, flat, large []int
	// transposes is set if the workload has another layout, and named if it has a named op.
	transposes, named bool
}

var workloads = []workload{
	{"matmul", matmul, "mkn", "mkn", []int{512, 512, 512}, []int{509, 521, 503}, []int{8192, 256, 64}, []int{64, 256, 8192}, []int{1024, 1024, 512}, true, true},
	{"matmul_odd", linearLayer, "mkn", "mkn", []int{250, 383, 301}, []int{251, 389, 307}, []int{2001, 191, 75}, []int{61, 191, 2405}, []int{500, 383, 602}, true, true},
	{"matvec", matvec, "mk", "mk", []int{2048, 2048}, []int{2039, 2053}, []int{32768, 128}, []int{64, 65536}, []int{4096, 4096}, true, true},
	{"conv2d", conv2d, "ncfHWhwrs", "ncfhw", []int{1, 32, 32, 58, 58, 56, 56, 3, 3}, []int{1, 31, 37, 55, 61, 53, 59, 3, 3},
		[]int{1, 32, 32, 226, 16, 224, 14, 3, 3}, []int{1, 32, 32, 16, 226, 14, 224, 3, 3}, []int{1, 32, 32, 114, 114, 112, 112, 3, 3}, true, true},
	{"softmax", softmax, "mk", "mk", []int{1024, 1024}, []int{1021, 1031}, []int{16384, 64}, []int{64, 16384}, []int{2048, 2048}, true, false},
	{"layernorm", layernorm, "mk", "mk", []int{1024, 768}, []int{1021, 769}, []int{12288, 64}, []int{64, 12288}, []int{2048, 1536}, true, false},
	{"sum", sum, "mk", "mk", []int{1, 1 << 22}, []int{1, 4194301}, []int{1 << 19, 8}, []int{8, 1 << 19}, []int{1, 1 << 24}, false, false},
	{"gelu", gelu, "mk", "mk", []int{1, 1 << 22}, []int{1, 4194301}, []int{1 << 19, 8}, []int{8, 1 << 19}, []int{1, 1 << 24}, false, false},
}

func matmul(s *source) value {
	return s.contract("linalg.matmul", "mn", s.arg(s.either("mk", "km")), s.arg(s.either("kn", "nk")))
}

func linearLayer(s *source) value {
	product := s.contract("linalg.matmul", "mn", s.arg("mk"), s.arg(s.either("kn", "nk")))
	return s.each("arith.maximumf %a, "+s.constant("0.0"), s.each("arith.addf %a, %b", product, s.arg("n")))
}

func matvec(s *source) value {
	return s.contract("linalg.matvec", "m", s.arg(s.either("mk", "km")), s.arg("k"))
}

func conv2d(s *source) value {
	return s.contract("linalg.conv_2d_nchw_fchw", s.either("nfhw", "nhwf"), s.arg(s.either("ncHW", "nHWc")), s.arg(s.either("fcrs", "rscf")))
}

func softmax(s *source) value { return s.softmax(s.arg(s.either("mk", "km")), "m") }

func (s *source) softmax(x value, rows string) value {
	e := s.each("math.exp %a", s.each("arith.subf %a, %b", x, s.reduce("arith.maximumf", "0xFF800000", rows, x)))
	return s.each("arith.divf %a, %b", e, s.reduce("arith.addf", "0.0", rows, e))
}

func layernorm(s *source) value {
	x := s.arg(s.either("mk", "km"))
	count := s.emit("arith.sitofp %s : i32 to f32", s.emit("arith.index_cast %s : index to i32", s.size('k')))
	mean := func(v value) value { return s.each("arith.divf %a, "+count, s.reduce("arith.addf", "0.0", "m", v)) }
	centered := s.each("arith.subf %a, %b", x, mean(x))
	scale := s.each("math.rsqrt %a", s.each("arith.addf %a, "+s.constant("1.0e-5"), mean(s.each("arith.mulf %a, %a", centered))))
	scaled := s.each("arith.mulf %a, %b", s.each("arith.mulf %a, %b", centered, scale), s.arg("k"))
	return s.each("arith.addf %a, %b", scaled, s.arg("k"))
}

// vectorOrMatrix leaves out the first dimension where its size is 1.
func vectorOrMatrix(s *source) value {
	if s.sizes['m'] == 1 {
		return s.arg("k")
	}
	return s.arg("mk")
}

func sum(s *source) value { return s.reduce("arith.addf", "0.0", "", vectorOrMatrix(s)) }

func gelu(s *source) value {
	times := func(v value, literal string) value { return s.each("arith.mulf %a, "+s.constant(literal), v) }
	t := s.each("arith.addf %a, %b", s.each("arith.mulf %a, %b", vectorOrMatrix(s), vectorOrMatrix(s)), vectorOrMatrix(s))
	cube := s.each("arith.mulf %a, %b", s.each("arith.mulf %a, %a", t), t)
	inner := times(s.each("arith.addf %a, %b", t, times(cube, "0.044715")), "0.7978845608")
	return s.each("arith.mulf %a, %b", times(t, "0.5"), s.each("arith.addf %a, "+s.constant("1.0"), s.each("math.tanh %a", inner)))
}

// variant is a workload in one form.
type variant struct {
	name string
	form
}

// variantNames are the columns of the table.
var variantNames = []string{"prime", "tall", "flat", "4x", "transposed", "generic", "memref", "dynamic"}

func (w workload) sizes(inOrder []int) map[rune]int {
	byLetter := map[rune]int{}
	for i, letter := range w.letters {
		byLetter[letter] = inOrder[i]
	}
	return byLetter
}

// variants returns the base form first.
func (w workload) variants() []variant {
	base := w.sizes(w.base)
	all := []variant{
		{"base", form{sizes: base}}, {"prime", form{sizes: w.sizes(w.prime)}}, {"tall", form{sizes: w.sizes(w.tall)}},
		{"flat", form{sizes: w.sizes(w.flat)}}, {"4x", form{sizes: w.sizes(w.large)}},
		{"memref", form{sizes: base, memref: true}}, {"dynamic", form{sizes: base, dynamic: true}},
	}
	if w.transposes {
		all = append(all, variant{"transposed", form{sizes: base, transposed: true}})
	}
	if w.named {
		all = append(all, variant{"generic", form{sizes: base, generic: true}})
	}
	return all
}
