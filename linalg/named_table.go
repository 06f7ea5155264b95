package linalg

// row describes a named op.
//
// loops has one letter for each loop, outermost first. maps has the subscripts of each operand,
// separated by commas; loops that the output lacks are reductions. If loops has both x and X, then X runs over a window,
// and x in the first operand stands for x*stride + X*dilation.
// A row with no loops is elementwise at any rank, and its maps only count the operands.
type row struct {
	name, loops, maps string
	body              payload
	flags             rowFlags
}

type rowFlags uint8

const (
	strided   rowFlags = 1 << iota // has strides and dilations
	casting                        // has a cast attribute
	remapped                       // indexing_maps replaces the row's maps
	withdrawn                      // MLIR no longer has it, so it is read as a linalg.generic
)

var rows = [...]row{
	{"dot", "k", "k,k,", mulAdd, 0},
	{"matvec", "mk", "mk,k,m", mulAdd, 0},
	{"vecmat", "nk", "k,kn,n", mulAdd, 0},
	{"matmul", "mnk", "mk,kn,mn", mulAdd, casting | remapped},
	{"batch_matvec", "bmk", "bmk,bk,bm", mulAdd, 0},
	{"batch_vecmat", "bnk", "bk,bkn,bn", mulAdd, 0},
	{"batch_matmul", "bmnk", "bmk,bkn,bmn", mulAdd, casting | remapped},
	{"batch_reduce_matmul", "bmnk", "bmk,bkn,mn", mulAdd, casting | remapped},
	{"mmt4d", "mnkijl", "mkil,nkjl,mnij", mulAdd, 0},
	{"batch_mmt4d", "bmnkijl", "bmkil,bnkjl,bmnij", mulAdd, 0},
	{"quantized_matmul", "mnk", "mk,kn,,,mn", mulAdd, 0},
	{"quantized_batch_matmul", "bmnk", "bmk,bkn,,,bmn", mulAdd, 0},
	{"contract", "", ",,", mulAdd, casting | remapped},
	{"matmul_transpose_a", "mnk", "km,kn,mn", mulAdd, casting | withdrawn},
	{"matmul_transpose_b", "mnk", "mk,nk,mn", mulAdd, casting | withdrawn},
	{"batch_matmul_transpose_a", "bmnk", "bkm,bkn,bmn", mulAdd, withdrawn},
	{"batch_matmul_transpose_b", "bmnk", "bmk,bnk,bmn", mulAdd, withdrawn},

	{"conv_1d", "wW", "w,W,w", mulAdd, 0},
	{"conv_2d", "hwHW", "hw,HW,hw", mulAdd, 0},
	{"conv_3d", "dhwDHW", "dhw,DHW,dhw", mulAdd, 0},
	{"conv_1d_ncw_fcw", "nfwcW", "ncw,fcW,nfw", mulAdd, strided},
	{"conv_1d_nwc_wcf", "nwfWc", "nwc,Wcf,nwf", mulAdd, strided},
	{"conv_2d_nchw_fchw", "nfhwcHW", "nchw,fcHW,nfhw", mulAdd, strided},
	{"conv_2d_nchw_fchw_q", "nfhwcHW", "nchw,fcHW,,,nfhw", mulAdd, strided},
	{"conv_2d_ngchw_fgchw", "ngfhwcHW", "ngchw,fgcHW,ngfhw", mulAdd, strided},
	{"conv_2d_ngchw_gfchw", "ngfhwcHW", "ngchw,gfcHW,ngfhw", mulAdd, strided},
	{"conv_2d_ngchw_gfchw_q", "ngfhwcHW", "ngchw,gfcHW,,,ngfhw", mulAdd, strided},
	{"conv_2d_nhwc_fhwc", "nhwfHWc", "nhwc,fHWc,nhwf", mulAdd, strided},
	{"conv_2d_nhwc_fhwc_q", "nhwfHWc", "nhwc,fHWc,,,nhwf", mulAdd, strided},
	{"conv_2d_nhwc_hwcf", "nhwfHWc", "nhwc,HWcf,nhwf", mulAdd, strided},
	{"conv_2d_nhwc_hwcf_q", "nhwfHWc", "nhwc,HWcf,,,nhwf", mulAdd, strided},
	{"conv_2d_nhwgc_gfhwc", "nhwgfHWc", "nhwgc,gfHWc,nhwgf", mulAdd, strided},
	{"conv_2d_nhwgc_gfhwc_q", "nhwgfHWc", "nhwgc,gfHWc,,,nhwgf", mulAdd, strided},
	{"conv_3d_ncdhw_fcdhw", "nfdhwcDHW", "ncdhw,fcDHW,nfdhw", mulAdd, strided},
	{"conv_3d_ndhwc_dhwcf", "ndhwfDHWc", "ndhwc,DHWcf,ndhwf", mulAdd, strided},
	{"conv_3d_ndhwc_dhwcf_q", "ndhwfDHWc", "ndhwc,DHWcf,,,ndhwf", mulAdd, strided},

	{"depthwise_conv_1d_ncw_cw", "nwcW", "ncw,cW,ncw", mulAdd, strided},
	{"depthwise_conv_1d_nwc_wc", "nwcW", "nwc,Wc,nwc", mulAdd, strided},
	{"depthwise_conv_1d_nwc_wcm", "nwcmW", "nwc,Wcm,nwcm", mulAdd, strided},
	{"depthwise_conv_2d_nchw_chw", "nhwcHW", "nchw,cHW,nchw", mulAdd, strided},
	{"depthwise_conv_2d_nhwc_hwc", "nhwcHW", "nhwc,HWc,nhwc", mulAdd, strided},
	{"depthwise_conv_2d_nhwc_hwc_q", "nhwcHW", "nhwc,HWc,,,nhwc", mulAdd, strided},
	{"depthwise_conv_2d_nhwc_hwcm", "nhwcmHW", "nhwc,HWcm,nhwcm", mulAdd, strided},
	{"depthwise_conv_2d_nhwc_hwcm_q", "nhwcmHW", "nhwc,HWcm,,,nhwcm", mulAdd, strided},
	{"depthwise_conv_3d_ncdhw_cdhw", "ndhwDHWc", "ncdhw,cDHW,ncdhw", mulAdd, strided},
	{"depthwise_conv_3d_ndhwc_dhwc", "ndhwDHWc", "ndhwc,DHWc,ndhwc", mulAdd, strided},
	{"depthwise_conv_3d_ndhwc_dhwcm", "ndhwmDHWc", "ndhwc,DHWcm,ndhwcm", mulAdd, strided},

	{"pooling_ncw_sum", "ncwW", "ncw,W,ncw", poolSum, strided},
	{"pooling_ncw_max", "ncwW", "ncw,W,ncw", poolMax, strided},
	{"pooling_nwc_sum", "nwcW", "nwc,W,nwc", poolSum, strided},
	{"pooling_nwc_max", "nwcW", "nwc,W,nwc", poolMax, strided},
	{"pooling_nwc_min", "nwcW", "nwc,W,nwc", poolMin, strided},
	{"pooling_nwc_max_unsigned", "nwcW", "nwc,W,nwc", poolMaxUnsigned, strided},
	{"pooling_nwc_min_unsigned", "nwcW", "nwc,W,nwc", poolMinUnsigned, strided},
	{"pooling_nchw_sum", "nchwHW", "nchw,HW,nchw", poolSum, strided},
	{"pooling_nchw_max", "nchwHW", "nchw,HW,nchw", poolMax, strided},
	{"pooling_nhwc_sum", "nhwcHW", "nhwc,HW,nhwc", poolSum, strided},
	{"pooling_nhwc_max", "nhwcHW", "nhwc,HW,nhwc", poolMax, strided},
	{"pooling_nhwc_min", "nhwcHW", "nhwc,HW,nhwc", poolMin, strided},
	{"pooling_nhwc_max_unsigned", "nhwcHW", "nhwc,HW,nhwc", poolMaxUnsigned, strided},
	{"pooling_nhwc_min_unsigned", "nhwcHW", "nhwc,HW,nhwc", poolMinUnsigned, strided},
	{"pooling_ndhwc_sum", "ndhwcDHW", "ndhwc,DHW,ndhwc", poolSum, strided},
	{"pooling_ndhwc_max", "ndhwcDHW", "ndhwc,DHW,ndhwc", poolMax, strided},
	{"pooling_ndhwc_min", "ndhwcDHW", "ndhwc,DHW,ndhwc", poolMin, strided},

	{"fill", "", ",", convert, 0},
	{"copy", "", ",", convert, casting},
	{"fill_rng_2d", "mn", ",,,mn", random, 0},

	{"abs", "", ",", byName, 0},
	{"ceil", "", ",", byName, 0},
	{"erf", "", ",", byName, 0},
	{"exp", "", ",", byName, 0},
	{"floor", "", ",", byName, 0},
	{"log", "", ",", byName, 0},
	{"negf", "", ",", byName, 0},
	{"reciprocal", "", ",", byName, 0},
	{"round", "", ",", byName, 0},
	{"rsqrt", "", ",", byName, 0},
	{"sqrt", "", ",", byName, 0},
	{"square", "", ",", byName, 0},
	{"tanh", "", ",", byName, 0},
	{"add", "", ",,", byName, 0},
	{"sub", "", ",,", byName, 0},
	{"mul", "", ",,", byName, 0},
	{"div", "", ",,", byName, 0},
	{"div_unsigned", "", ",,", byName, 0},
	{"max", "", ",,", byName, 0},
	{"min", "", ",,", byName, 0},
	{"powf", "", ",,", byName, 0},
	{"select", "", ",,,", byName, 0},
	{"elementwise", "", "", byKind, remapped},
	{"elemwise_unary", "", ",", byFun, casting | withdrawn},
	{"elemwise_binary", "", ",,", byFun, casting | withdrawn},
}
