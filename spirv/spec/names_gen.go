// Code generated from the Khronos SPIR-V 1.6 revision 4 grammar. DO NOT EDIT.

package spec

// The core opcodes.
const (
	OpNop                                                                   Op = 0
	OpUndef                                                                 Op = 1
	OpSourceContinued                                                       Op = 2
	OpSource                                                                Op = 3
	OpSourceExtension                                                       Op = 4
	OpName                                                                  Op = 5
	OpMemberName                                                            Op = 6
	OpString                                                                Op = 7
	OpLine                                                                  Op = 8
	OpExtension                                                             Op = 10
	OpExtInstImport                                                         Op = 11
	OpExtInst                                                               Op = 12
	OpMemoryModel                                                           Op = 14
	OpEntryPoint                                                            Op = 15
	OpExecutionMode                                                         Op = 16
	OpCapability                                                            Op = 17
	OpTypeVoid                                                              Op = 19
	OpTypeBool                                                              Op = 20
	OpTypeInt                                                               Op = 21
	OpTypeFloat                                                             Op = 22
	OpTypeVector                                                            Op = 23
	OpTypeMatrix                                                            Op = 24
	OpTypeImage                                                             Op = 25
	OpTypeSampler                                                           Op = 26
	OpTypeSampledImage                                                      Op = 27
	OpTypeArray                                                             Op = 28
	OpTypeRuntimeArray                                                      Op = 29
	OpTypeStruct                                                            Op = 30
	OpTypeOpaque                                                            Op = 31
	OpTypePointer                                                           Op = 32
	OpTypeFunction                                                          Op = 33
	OpTypeEvent                                                             Op = 34
	OpTypeDeviceEvent                                                       Op = 35
	OpTypeReserveId                                                         Op = 36
	OpTypeQueue                                                             Op = 37
	OpTypePipe                                                              Op = 38
	OpTypeForwardPointer                                                    Op = 39
	OpConstantTrue                                                          Op = 41
	OpConstantFalse                                                         Op = 42
	OpConstant                                                              Op = 43
	OpConstantComposite                                                     Op = 44
	OpConstantSampler                                                       Op = 45
	OpConstantNull                                                          Op = 46
	OpSpecConstantTrue                                                      Op = 48
	OpSpecConstantFalse                                                     Op = 49
	OpSpecConstant                                                          Op = 50
	OpSpecConstantComposite                                                 Op = 51
	OpSpecConstantOp                                                        Op = 52
	OpFunction                                                              Op = 54
	OpFunctionParameter                                                     Op = 55
	OpFunctionEnd                                                           Op = 56
	OpFunctionCall                                                          Op = 57
	OpVariable                                                              Op = 59
	OpImageTexelPointer                                                     Op = 60
	OpLoad                                                                  Op = 61
	OpStore                                                                 Op = 62
	OpCopyMemory                                                            Op = 63
	OpCopyMemorySized                                                       Op = 64
	OpAccessChain                                                           Op = 65
	OpInBoundsAccessChain                                                   Op = 66
	OpPtrAccessChain                                                        Op = 67
	OpArrayLength                                                           Op = 68
	OpGenericPtrMemSemantics                                                Op = 69
	OpInBoundsPtrAccessChain                                                Op = 70
	OpDecorate                                                              Op = 71
	OpMemberDecorate                                                        Op = 72
	OpDecorationGroup                                                       Op = 73
	OpGroupDecorate                                                         Op = 74
	OpGroupMemberDecorate                                                   Op = 75
	OpVectorExtractDynamic                                                  Op = 77
	OpVectorInsertDynamic                                                   Op = 78
	OpVectorShuffle                                                         Op = 79
	OpCompositeConstruct                                                    Op = 80
	OpCompositeExtract                                                      Op = 81
	OpCompositeInsert                                                       Op = 82
	OpCopyObject                                                            Op = 83
	OpTranspose                                                             Op = 84
	OpSampledImage                                                          Op = 86
	OpImageSampleImplicitLod                                                Op = 87
	OpImageSampleExplicitLod                                                Op = 88
	OpImageSampleDrefImplicitLod                                            Op = 89
	OpImageSampleDrefExplicitLod                                            Op = 90
	OpImageSampleProjImplicitLod                                            Op = 91
	OpImageSampleProjExplicitLod                                            Op = 92
	OpImageSampleProjDrefImplicitLod                                        Op = 93
	OpImageSampleProjDrefExplicitLod                                        Op = 94
	OpImageFetch                                                            Op = 95
	OpImageGather                                                           Op = 96
	OpImageDrefGather                                                       Op = 97
	OpImageRead                                                             Op = 98
	OpImageWrite                                                            Op = 99
	OpImage                                                                 Op = 100
	OpImageQueryFormat                                                      Op = 101
	OpImageQueryOrder                                                       Op = 102
	OpImageQuerySizeLod                                                     Op = 103
	OpImageQuerySize                                                        Op = 104
	OpImageQueryLod                                                         Op = 105
	OpImageQueryLevels                                                      Op = 106
	OpImageQuerySamples                                                     Op = 107
	OpConvertFToU                                                           Op = 109
	OpConvertFToS                                                           Op = 110
	OpConvertSToF                                                           Op = 111
	OpConvertUToF                                                           Op = 112
	OpUConvert                                                              Op = 113
	OpSConvert                                                              Op = 114
	OpFConvert                                                              Op = 115
	OpQuantizeToF16                                                         Op = 116
	OpConvertPtrToU                                                         Op = 117
	OpSatConvertSToU                                                        Op = 118
	OpSatConvertUToS                                                        Op = 119
	OpConvertUToPtr                                                         Op = 120
	OpPtrCastToGeneric                                                      Op = 121
	OpGenericCastToPtr                                                      Op = 122
	OpGenericCastToPtrExplicit                                              Op = 123
	OpBitcast                                                               Op = 124
	OpSNegate                                                               Op = 126
	OpFNegate                                                               Op = 127
	OpIAdd                                                                  Op = 128
	OpFAdd                                                                  Op = 129
	OpISub                                                                  Op = 130
	OpFSub                                                                  Op = 131
	OpIMul                                                                  Op = 132
	OpFMul                                                                  Op = 133
	OpUDiv                                                                  Op = 134
	OpSDiv                                                                  Op = 135
	OpFDiv                                                                  Op = 136
	OpUMod                                                                  Op = 137
	OpSRem                                                                  Op = 138
	OpSMod                                                                  Op = 139
	OpFRem                                                                  Op = 140
	OpFMod                                                                  Op = 141
	OpVectorTimesScalar                                                     Op = 142
	OpMatrixTimesScalar                                                     Op = 143
	OpVectorTimesMatrix                                                     Op = 144
	OpMatrixTimesVector                                                     Op = 145
	OpMatrixTimesMatrix                                                     Op = 146
	OpOuterProduct                                                          Op = 147
	OpDot                                                                   Op = 148
	OpIAddCarry                                                             Op = 149
	OpISubBorrow                                                            Op = 150
	OpUMulExtended                                                          Op = 151
	OpSMulExtended                                                          Op = 152
	OpAny                                                                   Op = 154
	OpAll                                                                   Op = 155
	OpIsNan                                                                 Op = 156
	OpIsInf                                                                 Op = 157
	OpIsFinite                                                              Op = 158
	OpIsNormal                                                              Op = 159
	OpSignBitSet                                                            Op = 160
	OpLessOrGreater                                                         Op = 161
	OpOrdered                                                               Op = 162
	OpUnordered                                                             Op = 163
	OpLogicalEqual                                                          Op = 164
	OpLogicalNotEqual                                                       Op = 165
	OpLogicalOr                                                             Op = 166
	OpLogicalAnd                                                            Op = 167
	OpLogicalNot                                                            Op = 168
	OpSelect                                                                Op = 169
	OpIEqual                                                                Op = 170
	OpINotEqual                                                             Op = 171
	OpUGreaterThan                                                          Op = 172
	OpSGreaterThan                                                          Op = 173
	OpUGreaterThanEqual                                                     Op = 174
	OpSGreaterThanEqual                                                     Op = 175
	OpULessThan                                                             Op = 176
	OpSLessThan                                                             Op = 177
	OpULessThanEqual                                                        Op = 178
	OpSLessThanEqual                                                        Op = 179
	OpFOrdEqual                                                             Op = 180
	OpFUnordEqual                                                           Op = 181
	OpFOrdNotEqual                                                          Op = 182
	OpFUnordNotEqual                                                        Op = 183
	OpFOrdLessThan                                                          Op = 184
	OpFUnordLessThan                                                        Op = 185
	OpFOrdGreaterThan                                                       Op = 186
	OpFUnordGreaterThan                                                     Op = 187
	OpFOrdLessThanEqual                                                     Op = 188
	OpFUnordLessThanEqual                                                   Op = 189
	OpFOrdGreaterThanEqual                                                  Op = 190
	OpFUnordGreaterThanEqual                                                Op = 191
	OpShiftRightLogical                                                     Op = 194
	OpShiftRightArithmetic                                                  Op = 195
	OpShiftLeftLogical                                                      Op = 196
	OpBitwiseOr                                                             Op = 197
	OpBitwiseXor                                                            Op = 198
	OpBitwiseAnd                                                            Op = 199
	OpNot                                                                   Op = 200
	OpBitFieldInsert                                                        Op = 201
	OpBitFieldSExtract                                                      Op = 202
	OpBitFieldUExtract                                                      Op = 203
	OpBitReverse                                                            Op = 204
	OpBitCount                                                              Op = 205
	OpDPdx                                                                  Op = 207
	OpDPdy                                                                  Op = 208
	OpFwidth                                                                Op = 209
	OpDPdxFine                                                              Op = 210
	OpDPdyFine                                                              Op = 211
	OpFwidthFine                                                            Op = 212
	OpDPdxCoarse                                                            Op = 213
	OpDPdyCoarse                                                            Op = 214
	OpFwidthCoarse                                                          Op = 215
	OpEmitVertex                                                            Op = 218
	OpEndPrimitive                                                          Op = 219
	OpEmitStreamVertex                                                      Op = 220
	OpEndStreamPrimitive                                                    Op = 221
	OpControlBarrier                                                        Op = 224
	OpMemoryBarrier                                                         Op = 225
	OpAtomicLoad                                                            Op = 227
	OpAtomicStore                                                           Op = 228
	OpAtomicExchange                                                        Op = 229
	OpAtomicCompareExchange                                                 Op = 230
	OpAtomicCompareExchangeWeak                                             Op = 231
	OpAtomicIIncrement                                                      Op = 232
	OpAtomicIDecrement                                                      Op = 233
	OpAtomicIAdd                                                            Op = 234
	OpAtomicISub                                                            Op = 235
	OpAtomicSMin                                                            Op = 236
	OpAtomicUMin                                                            Op = 237
	OpAtomicSMax                                                            Op = 238
	OpAtomicUMax                                                            Op = 239
	OpAtomicAnd                                                             Op = 240
	OpAtomicOr                                                              Op = 241
	OpAtomicXor                                                             Op = 242
	OpPhi                                                                   Op = 245
	OpLoopMerge                                                             Op = 246
	OpSelectionMerge                                                        Op = 247
	OpLabel                                                                 Op = 248
	OpBranch                                                                Op = 249
	OpBranchConditional                                                     Op = 250
	OpSwitch                                                                Op = 251
	OpKill                                                                  Op = 252
	OpReturn                                                                Op = 253
	OpReturnValue                                                           Op = 254
	OpUnreachable                                                           Op = 255
	OpLifetimeStart                                                         Op = 256
	OpLifetimeStop                                                          Op = 257
	OpGroupAsyncCopy                                                        Op = 259
	OpGroupWaitEvents                                                       Op = 260
	OpGroupAll                                                              Op = 261
	OpGroupAny                                                              Op = 262
	OpGroupBroadcast                                                        Op = 263
	OpGroupIAdd                                                             Op = 264
	OpGroupFAdd                                                             Op = 265
	OpGroupFMin                                                             Op = 266
	OpGroupUMin                                                             Op = 267
	OpGroupSMin                                                             Op = 268
	OpGroupFMax                                                             Op = 269
	OpGroupUMax                                                             Op = 270
	OpGroupSMax                                                             Op = 271
	OpReadPipe                                                              Op = 274
	OpWritePipe                                                             Op = 275
	OpReservedReadPipe                                                      Op = 276
	OpReservedWritePipe                                                     Op = 277
	OpReserveReadPipePackets                                                Op = 278
	OpReserveWritePipePackets                                               Op = 279
	OpCommitReadPipe                                                        Op = 280
	OpCommitWritePipe                                                       Op = 281
	OpIsValidReserveId                                                      Op = 282
	OpGetNumPipePackets                                                     Op = 283
	OpGetMaxPipePackets                                                     Op = 284
	OpGroupReserveReadPipePackets                                           Op = 285
	OpGroupReserveWritePipePackets                                          Op = 286
	OpGroupCommitReadPipe                                                   Op = 287
	OpGroupCommitWritePipe                                                  Op = 288
	OpEnqueueMarker                                                         Op = 291
	OpEnqueueKernel                                                         Op = 292
	OpGetKernelNDrangeSubGroupCount                                         Op = 293
	OpGetKernelNDrangeMaxSubGroupSize                                       Op = 294
	OpGetKernelWorkGroupSize                                                Op = 295
	OpGetKernelPreferredWorkGroupSizeMultiple                               Op = 296
	OpRetainEvent                                                           Op = 297
	OpReleaseEvent                                                          Op = 298
	OpCreateUserEvent                                                       Op = 299
	OpIsValidEvent                                                          Op = 300
	OpSetUserEventStatus                                                    Op = 301
	OpCaptureEventProfilingInfo                                             Op = 302
	OpGetDefaultQueue                                                       Op = 303
	OpBuildNDRange                                                          Op = 304
	OpImageSparseSampleImplicitLod                                          Op = 305
	OpImageSparseSampleExplicitLod                                          Op = 306
	OpImageSparseSampleDrefImplicitLod                                      Op = 307
	OpImageSparseSampleDrefExplicitLod                                      Op = 308
	OpImageSparseSampleProjImplicitLod                                      Op = 309
	OpImageSparseSampleProjExplicitLod                                      Op = 310
	OpImageSparseSampleProjDrefImplicitLod                                  Op = 311
	OpImageSparseSampleProjDrefExplicitLod                                  Op = 312
	OpImageSparseFetch                                                      Op = 313
	OpImageSparseGather                                                     Op = 314
	OpImageSparseDrefGather                                                 Op = 315
	OpImageSparseTexelsResident                                             Op = 316
	OpNoLine                                                                Op = 317
	OpAtomicFlagTestAndSet                                                  Op = 318
	OpAtomicFlagClear                                                       Op = 319
	OpImageSparseRead                                                       Op = 320
	OpSizeOf                                                                Op = 321
	OpTypePipeStorage                                                       Op = 322
	OpConstantPipeStorage                                                   Op = 323
	OpCreatePipeFromPipeStorage                                             Op = 324
	OpGetKernelLocalSizeForSubgroupCount                                    Op = 325
	OpGetKernelMaxNumSubgroups                                              Op = 326
	OpTypeNamedBarrier                                                      Op = 327
	OpNamedBarrierInitialize                                                Op = 328
	OpMemoryNamedBarrier                                                    Op = 329
	OpModuleProcessed                                                       Op = 330
	OpExecutionModeId                                                       Op = 331
	OpDecorateId                                                            Op = 332
	OpGroupNonUniformElect                                                  Op = 333
	OpGroupNonUniformAll                                                    Op = 334
	OpGroupNonUniformAny                                                    Op = 335
	OpGroupNonUniformAllEqual                                               Op = 336
	OpGroupNonUniformBroadcast                                              Op = 337
	OpGroupNonUniformBroadcastFirst                                         Op = 338
	OpGroupNonUniformBallot                                                 Op = 339
	OpGroupNonUniformInverseBallot                                          Op = 340
	OpGroupNonUniformBallotBitExtract                                       Op = 341
	OpGroupNonUniformBallotBitCount                                         Op = 342
	OpGroupNonUniformBallotFindLSB                                          Op = 343
	OpGroupNonUniformBallotFindMSB                                          Op = 344
	OpGroupNonUniformShuffle                                                Op = 345
	OpGroupNonUniformShuffleXor                                             Op = 346
	OpGroupNonUniformShuffleUp                                              Op = 347
	OpGroupNonUniformShuffleDown                                            Op = 348
	OpGroupNonUniformIAdd                                                   Op = 349
	OpGroupNonUniformFAdd                                                   Op = 350
	OpGroupNonUniformIMul                                                   Op = 351
	OpGroupNonUniformFMul                                                   Op = 352
	OpGroupNonUniformSMin                                                   Op = 353
	OpGroupNonUniformUMin                                                   Op = 354
	OpGroupNonUniformFMin                                                   Op = 355
	OpGroupNonUniformSMax                                                   Op = 356
	OpGroupNonUniformUMax                                                   Op = 357
	OpGroupNonUniformFMax                                                   Op = 358
	OpGroupNonUniformBitwiseAnd                                             Op = 359
	OpGroupNonUniformBitwiseOr                                              Op = 360
	OpGroupNonUniformBitwiseXor                                             Op = 361
	OpGroupNonUniformLogicalAnd                                             Op = 362
	OpGroupNonUniformLogicalOr                                              Op = 363
	OpGroupNonUniformLogicalXor                                             Op = 364
	OpGroupNonUniformQuadBroadcast                                          Op = 365
	OpGroupNonUniformQuadSwap                                               Op = 366
	OpCopyLogical                                                           Op = 400
	OpPtrEqual                                                              Op = 401
	OpPtrNotEqual                                                           Op = 402
	OpPtrDiff                                                               Op = 403
	OpColorAttachmentReadEXT                                                Op = 4160
	OpDepthAttachmentReadEXT                                                Op = 4161
	OpStencilAttachmentReadEXT                                              Op = 4162
	OpTypeTensorARM                                                         Op = 4163
	OpTensorReadARM                                                         Op = 4164
	OpTensorWriteARM                                                        Op = 4165
	OpTensorQuerySizeARM                                                    Op = 4166
	OpGraphConstantARM                                                      Op = 4181
	OpGraphEntryPointARM                                                    Op = 4182
	OpGraphARM                                                              Op = 4183
	OpGraphInputARM                                                         Op = 4184
	OpGraphSetOutputARM                                                     Op = 4185
	OpGraphEndARM                                                           Op = 4186
	OpTypeGraphARM                                                          Op = 4190
	OpTerminateInvocation                                                   Op = 4416
	OpTypeUntypedPointerKHR                                                 Op = 4417
	OpUntypedVariableKHR                                                    Op = 4418
	OpUntypedAccessChainKHR                                                 Op = 4419
	OpUntypedInBoundsAccessChainKHR                                         Op = 4420
	OpSubgroupBallotKHR                                                     Op = 4421
	OpSubgroupFirstInvocationKHR                                            Op = 4422
	OpUntypedPtrAccessChainKHR                                              Op = 4423
	OpUntypedInBoundsPtrAccessChainKHR                                      Op = 4424
	OpUntypedArrayLengthKHR                                                 Op = 4425
	OpUntypedPrefetchKHR                                                    Op = 4426
	OpFmaKHR                                                                Op = 4427
	OpSubgroupAllKHR                                                        Op = 4428
	OpSubgroupAnyKHR                                                        Op = 4429
	OpSubgroupAllEqualKHR                                                   Op = 4430
	OpGroupNonUniformRotateKHR                                              Op = 4431
	OpSubgroupReadInvocationKHR                                             Op = 4432
	OpExtInstWithForwardRefsKHR                                             Op = 4433
	OpUntypedGroupAsyncCopyKHR                                              Op = 4434
	OpTraceRayKHR                                                           Op = 4445
	OpExecuteCallableKHR                                                    Op = 4446
	OpConvertUToAccelerationStructureKHR                                    Op = 4447
	OpIgnoreIntersectionKHR                                                 Op = 4448
	OpTerminateRayKHR                                                       Op = 4449
	OpSDot                                                                  Op = 4450
	OpUDot                                                                  Op = 4451
	OpSUDot                                                                 Op = 4452
	OpSDotAccSat                                                            Op = 4453
	OpUDotAccSat                                                            Op = 4454
	OpSUDotAccSat                                                           Op = 4455
	OpTypeCooperativeMatrixKHR                                              Op = 4456
	OpCooperativeMatrixLoadKHR                                              Op = 4457
	OpCooperativeMatrixStoreKHR                                             Op = 4458
	OpCooperativeMatrixMulAddKHR                                            Op = 4459
	OpCooperativeMatrixLengthKHR                                            Op = 4460
	OpConstantCompositeReplicateEXT                                         Op = 4461
	OpSpecConstantCompositeReplicateEXT                                     Op = 4462
	OpCompositeConstructReplicateEXT                                        Op = 4463
	OpTypeRayQueryKHR                                                       Op = 4472
	OpRayQueryInitializeKHR                                                 Op = 4473
	OpRayQueryTerminateKHR                                                  Op = 4474
	OpRayQueryGenerateIntersectionKHR                                       Op = 4475
	OpRayQueryConfirmIntersectionKHR                                        Op = 4476
	OpRayQueryProceedKHR                                                    Op = 4477
	OpRayQueryGetIntersectionTypeKHR                                        Op = 4479
	OpImageSampleWeightedQCOM                                               Op = 4480
	OpImageBoxFilterQCOM                                                    Op = 4481
	OpImageBlockMatchSSDQCOM                                                Op = 4482
	OpImageBlockMatchSADQCOM                                                Op = 4483
	OpBitCastArrayQCOM                                                      Op = 4497
	OpImageBlockMatchWindowSSDQCOM                                          Op = 4500
	OpImageBlockMatchWindowSADQCOM                                          Op = 4501
	OpImageBlockMatchGatherSSDQCOM                                          Op = 4502
	OpImageBlockMatchGatherSADQCOM                                          Op = 4503
	OpCompositeConstructCoopMatQCOM                                         Op = 4540
	OpCompositeExtractCoopMatQCOM                                           Op = 4541
	OpExtractSubArrayQCOM                                                   Op = 4542
	OpGroupIAddNonUniformAMD                                                Op = 5000
	OpGroupFAddNonUniformAMD                                                Op = 5001
	OpGroupFMinNonUniformAMD                                                Op = 5002
	OpGroupUMinNonUniformAMD                                                Op = 5003
	OpGroupSMinNonUniformAMD                                                Op = 5004
	OpGroupFMaxNonUniformAMD                                                Op = 5005
	OpGroupUMaxNonUniformAMD                                                Op = 5006
	OpGroupSMaxNonUniformAMD                                                Op = 5007
	OpFragmentMaskFetchAMD                                                  Op = 5011
	OpFragmentFetchAMD                                                      Op = 5012
	OpReadClockKHR                                                          Op = 5056
	OpAllocateNodePayloadsAMDX                                              Op = 5074
	OpEnqueueNodePayloadsAMDX                                               Op = 5075
	OpTypeNodePayloadArrayAMDX                                              Op = 5076
	OpFinishWritingNodePayloadAMDX                                          Op = 5078
	OpNodePayloadArrayLengthAMDX                                            Op = 5090
	OpIsNodePayloadValidAMDX                                                Op = 5101
	OpConstantStringAMDX                                                    Op = 5103
	OpSpecConstantStringAMDX                                                Op = 5104
	OpGroupNonUniformQuadAllKHR                                             Op = 5110
	OpGroupNonUniformQuadAnyKHR                                             Op = 5111
	OpTypeBufferEXT                                                         Op = 5115
	OpBufferPointerEXT                                                      Op = 5119
	OpAbortKHR                                                              Op = 5121
	OpUntypedImageTexelPointerEXT                                           Op = 5126
	OpMemberDecorateIdEXT                                                   Op = 5127
	OpConstantSizeOfEXT                                                     Op = 5129
	OpConstantDataKHR                                                       Op = 5147
	OpSpecConstantDataKHR                                                   Op = 5148
	OpPoisonKHR                                                             Op = 5158
	OpFreezeKHR                                                             Op = 5159
	OpHitObjectRecordHitMotionNV                                            Op = 5249
	OpHitObjectRecordHitWithIndexMotionNV                                   Op = 5250
	OpHitObjectRecordMissMotionNV                                           Op = 5251
	OpHitObjectGetWorldToObjectNV                                           Op = 5252
	OpHitObjectGetObjectToWorldNV                                           Op = 5253
	OpHitObjectGetObjectRayDirectionNV                                      Op = 5254
	OpHitObjectGetObjectRayOriginNV                                         Op = 5255
	OpHitObjectTraceRayMotionNV                                             Op = 5256
	OpHitObjectGetShaderRecordBufferHandleNV                                Op = 5257
	OpHitObjectGetShaderBindingTableRecordIndexNV                           Op = 5258
	OpHitObjectRecordEmptyNV                                                Op = 5259
	OpHitObjectTraceRayNV                                                   Op = 5260
	OpHitObjectRecordHitNV                                                  Op = 5261
	OpHitObjectRecordHitWithIndexNV                                         Op = 5262
	OpHitObjectRecordMissNV                                                 Op = 5263
	OpHitObjectExecuteShaderNV                                              Op = 5264
	OpHitObjectGetCurrentTimeNV                                             Op = 5265
	OpHitObjectGetAttributesNV                                              Op = 5266
	OpHitObjectGetHitKindNV                                                 Op = 5267
	OpHitObjectGetPrimitiveIndexNV                                          Op = 5268
	OpHitObjectGetGeometryIndexNV                                           Op = 5269
	OpHitObjectGetInstanceIdNV                                              Op = 5270
	OpHitObjectGetInstanceCustomIndexNV                                     Op = 5271
	OpHitObjectGetWorldRayDirectionNV                                       Op = 5272
	OpHitObjectGetWorldRayOriginNV                                          Op = 5273
	OpHitObjectGetRayTMaxNV                                                 Op = 5274
	OpHitObjectGetRayTMinNV                                                 Op = 5275
	OpHitObjectIsEmptyNV                                                    Op = 5276
	OpHitObjectIsHitNV                                                      Op = 5277
	OpHitObjectIsMissNV                                                     Op = 5278
	OpReorderThreadWithHitObjectNV                                          Op = 5279
	OpReorderThreadWithHintNV                                               Op = 5280
	OpTypeHitObjectNV                                                       Op = 5281
	OpImageSampleFootprintNV                                                Op = 5283
	OpTypeVectorIdEXT                                                       Op = 5288
	OpCooperativeVectorMatrixMulNV                                          Op = 5289
	OpCooperativeVectorOuterProductAccumulateNV                             Op = 5290
	OpCooperativeVectorReduceSumAccumulateNV                                Op = 5291
	OpCooperativeVectorMatrixMulAddNV                                       Op = 5292
	OpCooperativeMatrixConvertNV                                            Op = 5293
	OpEmitMeshTasksEXT                                                      Op = 5294
	OpSetMeshOutputsEXT                                                     Op = 5295
	OpGroupNonUniformPartitionEXT                                           Op = 5296
	OpWritePackedPrimitiveIndices4x8NV                                      Op = 5299
	OpFetchMicroTriangleVertexPositionNV                                    Op = 5300
	OpFetchMicroTriangleVertexBarycentricNV                                 Op = 5301
	OpCooperativeVectorLoadNV                                               Op = 5302
	OpCooperativeVectorStoreNV                                              Op = 5303
	OpHitObjectRecordFromQueryEXT                                           Op = 5304
	OpHitObjectRecordMissEXT                                                Op = 5305
	OpHitObjectRecordMissMotionEXT                                          Op = 5306
	OpHitObjectGetIntersectionTriangleVertexPositionsEXT                    Op = 5307
	OpHitObjectGetRayFlagsEXT                                               Op = 5308
	OpHitObjectSetShaderBindingTableRecordIndexEXT                          Op = 5309
	OpHitObjectReorderExecuteShaderEXT                                      Op = 5310
	OpHitObjectTraceReorderExecuteEXT                                       Op = 5311
	OpHitObjectTraceMotionReorderExecuteEXT                                 Op = 5312
	OpTypeHitObjectEXT                                                      Op = 5313
	OpReorderThreadWithHintEXT                                              Op = 5314
	OpReorderThreadWithHitObjectEXT                                         Op = 5315
	OpHitObjectTraceRayEXT                                                  Op = 5316
	OpHitObjectTraceRayMotionEXT                                            Op = 5317
	OpHitObjectRecordEmptyEXT                                               Op = 5318
	OpHitObjectExecuteShaderEXT                                             Op = 5319
	OpHitObjectGetCurrentTimeEXT                                            Op = 5320
	OpHitObjectGetAttributesEXT                                             Op = 5321
	OpHitObjectGetHitKindEXT                                                Op = 5322
	OpHitObjectGetPrimitiveIndexEXT                                         Op = 5323
	OpHitObjectGetGeometryIndexEXT                                          Op = 5324
	OpHitObjectGetInstanceIdEXT                                             Op = 5325
	OpHitObjectGetInstanceCustomIndexEXT                                    Op = 5326
	OpHitObjectGetObjectRayOriginEXT                                        Op = 5327
	OpHitObjectGetObjectRayDirectionEXT                                     Op = 5328
	OpHitObjectGetWorldRayDirectionEXT                                      Op = 5329
	OpHitObjectGetWorldRayOriginEXT                                         Op = 5330
	OpHitObjectGetObjectToWorldEXT                                          Op = 5331
	OpHitObjectGetWorldToObjectEXT                                          Op = 5332
	OpHitObjectGetRayTMaxEXT                                                Op = 5333
	OpReportIntersectionKHR                                                 Op = 5334
	OpIgnoreIntersectionNV                                                  Op = 5335
	OpTerminateRayNV                                                        Op = 5336
	OpTraceNV                                                               Op = 5337
	OpTraceMotionNV                                                         Op = 5338
	OpTraceRayMotionNV                                                      Op = 5339
	OpRayQueryGetIntersectionTriangleVertexPositionsKHR                     Op = 5340
	OpTypeAccelerationStructureKHR                                          Op = 5341
	OpExecuteCallableNV                                                     Op = 5344
	OpRayQueryGetIntersectionClusterIdNV                                    Op = 5345
	OpHitObjectGetClusterIdNV                                               Op = 5346
	OpHitObjectGetRayTMinEXT                                                Op = 5347
	OpHitObjectGetShaderBindingTableRecordIndexEXT                          Op = 5348
	OpHitObjectGetShaderRecordBufferHandleEXT                               Op = 5349
	OpHitObjectIsEmptyEXT                                                   Op = 5350
	OpHitObjectIsHitEXT                                                     Op = 5351
	OpHitObjectIsMissEXT                                                    Op = 5352
	OpTypeCooperativeMatrixNV                                               Op = 5358
	OpCooperativeMatrixLoadNV                                               Op = 5359
	OpCooperativeMatrixStoreNV                                              Op = 5360
	OpCooperativeMatrixMulAddNV                                             Op = 5361
	OpCooperativeMatrixLengthNV                                             Op = 5362
	OpBeginInvocationInterlockEXT                                           Op = 5364
	OpEndInvocationInterlockEXT                                             Op = 5365
	OpCooperativeMatrixReduceNV                                             Op = 5366
	OpCooperativeMatrixLoadTensorNV                                         Op = 5367
	OpCooperativeMatrixStoreTensorNV                                        Op = 5368
	OpCooperativeMatrixPerElementOpNV                                       Op = 5369
	OpTypeTensorLayoutNV                                                    Op = 5370
	OpTypeTensorViewNV                                                      Op = 5371
	OpCreateTensorLayoutNV                                                  Op = 5372
	OpTensorLayoutSetDimensionNV                                            Op = 5373
	OpTensorLayoutSetStrideNV                                               Op = 5374
	OpTensorLayoutSliceNV                                                   Op = 5375
	OpTensorLayoutSetClampValueNV                                           Op = 5376
	OpCreateTensorViewNV                                                    Op = 5377
	OpTensorViewSetDimensionNV                                              Op = 5378
	OpTensorViewSetStrideNV                                                 Op = 5379
	OpDemoteToHelperInvocation                                              Op = 5380
	OpIsHelperInvocationEXT                                                 Op = 5381
	OpTensorViewSetClipNV                                                   Op = 5382
	OpTensorLayoutSetBlockSizeNV                                            Op = 5384
	OpCooperativeMatrixTransposeNV                                          Op = 5390
	OpConvertUToImageNV                                                     Op = 5391
	OpConvertUToSamplerNV                                                   Op = 5392
	OpConvertImageToUNV                                                     Op = 5393
	OpConvertSamplerToUNV                                                   Op = 5394
	OpConvertUToSampledImageNV                                              Op = 5395
	OpConvertSampledImageToUNV                                              Op = 5396
	OpSamplerImageAddressingModeNV                                          Op = 5397
	OpRawAccessChainNV                                                      Op = 5398
	OpRayQueryGetIntersectionSpherePositionNV                               Op = 5427
	OpRayQueryGetIntersectionSphereRadiusNV                                 Op = 5428
	OpRayQueryGetIntersectionLSSPositionsNV                                 Op = 5429
	OpRayQueryGetIntersectionLSSRadiiNV                                     Op = 5430
	OpRayQueryGetIntersectionLSSHitValueNV                                  Op = 5431
	OpHitObjectGetSpherePositionNV                                          Op = 5432
	OpHitObjectGetSphereRadiusNV                                            Op = 5433
	OpHitObjectGetLSSPositionsNV                                            Op = 5434
	OpHitObjectGetLSSRadiiNV                                                Op = 5435
	OpHitObjectIsSphereHitNV                                                Op = 5436
	OpHitObjectIsLSSHitNV                                                   Op = 5437
	OpRayQueryIsSphereHitNV                                                 Op = 5438
	OpRayQueryIsLSSHitNV                                                    Op = 5439
	OpSubgroupShuffleINTEL                                                  Op = 5571
	OpSubgroupShuffleDownINTEL                                              Op = 5572
	OpSubgroupShuffleUpINTEL                                                Op = 5573
	OpSubgroupShuffleXorINTEL                                               Op = 5574
	OpSubgroupBlockReadINTEL                                                Op = 5575
	OpSubgroupBlockWriteINTEL                                               Op = 5576
	OpSubgroupImageBlockReadINTEL                                           Op = 5577
	OpSubgroupImageBlockWriteINTEL                                          Op = 5578
	OpSubgroupImageMediaBlockReadINTEL                                      Op = 5580
	OpSubgroupImageMediaBlockWriteINTEL                                     Op = 5581
	OpUCountLeadingZerosINTEL                                               Op = 5585
	OpUCountTrailingZerosINTEL                                              Op = 5586
	OpAbsISubINTEL                                                          Op = 5587
	OpAbsUSubINTEL                                                          Op = 5588
	OpIAddSatINTEL                                                          Op = 5589
	OpUAddSatINTEL                                                          Op = 5590
	OpIAverageINTEL                                                         Op = 5591
	OpUAverageINTEL                                                         Op = 5592
	OpIAverageRoundedINTEL                                                  Op = 5593
	OpUAverageRoundedINTEL                                                  Op = 5594
	OpISubSatINTEL                                                          Op = 5595
	OpUSubSatINTEL                                                          Op = 5596
	OpIMul32x16INTEL                                                        Op = 5597
	OpUMul32x16INTEL                                                        Op = 5598
	OpConstantFunctionPointerINTEL                                          Op = 5600
	OpFunctionPointerCallINTEL                                              Op = 5601
	OpAsmTargetINTEL                                                        Op = 5609
	OpAsmINTEL                                                              Op = 5610
	OpAsmCallINTEL                                                          Op = 5611
	OpAtomicFMinEXT                                                         Op = 5614
	OpAtomicFMaxEXT                                                         Op = 5615
	OpAssumeTrueKHR                                                         Op = 5630
	OpExpectKHR                                                             Op = 5631
	OpDecorateString                                                        Op = 5632
	OpMemberDecorateString                                                  Op = 5633
	OpVmeImageINTEL                                                         Op = 5699
	OpTypeVmeImageINTEL                                                     Op = 5700
	OpTypeAvcImePayloadINTEL                                                Op = 5701
	OpTypeAvcRefPayloadINTEL                                                Op = 5702
	OpTypeAvcSicPayloadINTEL                                                Op = 5703
	OpTypeAvcMcePayloadINTEL                                                Op = 5704
	OpTypeAvcMceResultINTEL                                                 Op = 5705
	OpTypeAvcImeResultINTEL                                                 Op = 5706
	OpTypeAvcImeResultSingleReferenceStreamoutINTEL                         Op = 5707
	OpTypeAvcImeResultDualReferenceStreamoutINTEL                           Op = 5708
	OpTypeAvcImeSingleReferenceStreaminINTEL                                Op = 5709
	OpTypeAvcImeDualReferenceStreaminINTEL                                  Op = 5710
	OpTypeAvcRefResultINTEL                                                 Op = 5711
	OpTypeAvcSicResultINTEL                                                 Op = 5712
	OpSubgroupAvcMceGetDefaultInterBaseMultiReferencePenaltyINTEL           Op = 5713
	OpSubgroupAvcMceSetInterBaseMultiReferencePenaltyINTEL                  Op = 5714
	OpSubgroupAvcMceGetDefaultInterShapePenaltyINTEL                        Op = 5715
	OpSubgroupAvcMceSetInterShapePenaltyINTEL                               Op = 5716
	OpSubgroupAvcMceGetDefaultInterDirectionPenaltyINTEL                    Op = 5717
	OpSubgroupAvcMceSetInterDirectionPenaltyINTEL                           Op = 5718
	OpSubgroupAvcMceGetDefaultIntraLumaShapePenaltyINTEL                    Op = 5719
	OpSubgroupAvcMceGetDefaultInterMotionVectorCostTableINTEL               Op = 5720
	OpSubgroupAvcMceGetDefaultHighPenaltyCostTableINTEL                     Op = 5721
	OpSubgroupAvcMceGetDefaultMediumPenaltyCostTableINTEL                   Op = 5722
	OpSubgroupAvcMceGetDefaultLowPenaltyCostTableINTEL                      Op = 5723
	OpSubgroupAvcMceSetMotionVectorCostFunctionINTEL                        Op = 5724
	OpSubgroupAvcMceGetDefaultIntraLumaModePenaltyINTEL                     Op = 5725
	OpSubgroupAvcMceGetDefaultNonDcLumaIntraPenaltyINTEL                    Op = 5726
	OpSubgroupAvcMceGetDefaultIntraChromaModeBasePenaltyINTEL               Op = 5727
	OpSubgroupAvcMceSetAcOnlyHaarINTEL                                      Op = 5728
	OpSubgroupAvcMceSetSourceInterlacedFieldPolarityINTEL                   Op = 5729
	OpSubgroupAvcMceSetSingleReferenceInterlacedFieldPolarityINTEL          Op = 5730
	OpSubgroupAvcMceSetDualReferenceInterlacedFieldPolaritiesINTEL          Op = 5731
	OpSubgroupAvcMceConvertToImePayloadINTEL                                Op = 5732
	OpSubgroupAvcMceConvertToImeResultINTEL                                 Op = 5733
	OpSubgroupAvcMceConvertToRefPayloadINTEL                                Op = 5734
	OpSubgroupAvcMceConvertToRefResultINTEL                                 Op = 5735
	OpSubgroupAvcMceConvertToSicPayloadINTEL                                Op = 5736
	OpSubgroupAvcMceConvertToSicResultINTEL                                 Op = 5737
	OpSubgroupAvcMceGetMotionVectorsINTEL                                   Op = 5738
	OpSubgroupAvcMceGetInterDistortionsINTEL                                Op = 5739
	OpSubgroupAvcMceGetBestInterDistortionsINTEL                            Op = 5740
	OpSubgroupAvcMceGetInterMajorShapeINTEL                                 Op = 5741
	OpSubgroupAvcMceGetInterMinorShapeINTEL                                 Op = 5742
	OpSubgroupAvcMceGetInterDirectionsINTEL                                 Op = 5743
	OpSubgroupAvcMceGetInterMotionVectorCountINTEL                          Op = 5744
	OpSubgroupAvcMceGetInterReferenceIdsINTEL                               Op = 5745
	OpSubgroupAvcMceGetInterReferenceInterlacedFieldPolaritiesINTEL         Op = 5746
	OpSubgroupAvcImeInitializeINTEL                                         Op = 5747
	OpSubgroupAvcImeSetSingleReferenceINTEL                                 Op = 5748
	OpSubgroupAvcImeSetDualReferenceINTEL                                   Op = 5749
	OpSubgroupAvcImeRefWindowSizeINTEL                                      Op = 5750
	OpSubgroupAvcImeAdjustRefOffsetINTEL                                    Op = 5751
	OpSubgroupAvcImeConvertToMcePayloadINTEL                                Op = 5752
	OpSubgroupAvcImeSetMaxMotionVectorCountINTEL                            Op = 5753
	OpSubgroupAvcImeSetUnidirectionalMixDisableINTEL                        Op = 5754
	OpSubgroupAvcImeSetEarlySearchTerminationThresholdINTEL                 Op = 5755
	OpSubgroupAvcImeSetWeightedSadINTEL                                     Op = 5756
	OpSubgroupAvcImeEvaluateWithSingleReferenceINTEL                        Op = 5757
	OpSubgroupAvcImeEvaluateWithDualReferenceINTEL                          Op = 5758
	OpSubgroupAvcImeEvaluateWithSingleReferenceStreaminINTEL                Op = 5759
	OpSubgroupAvcImeEvaluateWithDualReferenceStreaminINTEL                  Op = 5760
	OpSubgroupAvcImeEvaluateWithSingleReferenceStreamoutINTEL               Op = 5761
	OpSubgroupAvcImeEvaluateWithDualReferenceStreamoutINTEL                 Op = 5762
	OpSubgroupAvcImeEvaluateWithSingleReferenceStreaminoutINTEL             Op = 5763
	OpSubgroupAvcImeEvaluateWithDualReferenceStreaminoutINTEL               Op = 5764
	OpSubgroupAvcImeConvertToMceResultINTEL                                 Op = 5765
	OpSubgroupAvcImeGetSingleReferenceStreaminINTEL                         Op = 5766
	OpSubgroupAvcImeGetDualReferenceStreaminINTEL                           Op = 5767
	OpSubgroupAvcImeStripSingleReferenceStreamoutINTEL                      Op = 5768
	OpSubgroupAvcImeStripDualReferenceStreamoutINTEL                        Op = 5769
	OpSubgroupAvcImeGetStreamoutSingleReferenceMajorShapeMotionVectorsINTEL Op = 5770
	OpSubgroupAvcImeGetStreamoutSingleReferenceMajorShapeDistortionsINTEL   Op = 5771
	OpSubgroupAvcImeGetStreamoutSingleReferenceMajorShapeReferenceIdsINTEL  Op = 5772
	OpSubgroupAvcImeGetStreamoutDualReferenceMajorShapeMotionVectorsINTEL   Op = 5773
	OpSubgroupAvcImeGetStreamoutDualReferenceMajorShapeDistortionsINTEL     Op = 5774
	OpSubgroupAvcImeGetStreamoutDualReferenceMajorShapeReferenceIdsINTEL    Op = 5775
	OpSubgroupAvcImeGetBorderReachedINTEL                                   Op = 5776
	OpSubgroupAvcImeGetTruncatedSearchIndicationINTEL                       Op = 5777
	OpSubgroupAvcImeGetUnidirectionalEarlySearchTerminationINTEL            Op = 5778
	OpSubgroupAvcImeGetWeightingPatternMinimumMotionVectorINTEL             Op = 5779
	OpSubgroupAvcImeGetWeightingPatternMinimumDistortionINTEL               Op = 5780
	OpSubgroupAvcFmeInitializeINTEL                                         Op = 5781
	OpSubgroupAvcBmeInitializeINTEL                                         Op = 5782
	OpSubgroupAvcRefConvertToMcePayloadINTEL                                Op = 5783
	OpSubgroupAvcRefSetBidirectionalMixDisableINTEL                         Op = 5784
	OpSubgroupAvcRefSetBilinearFilterEnableINTEL                            Op = 5785
	OpSubgroupAvcRefEvaluateWithSingleReferenceINTEL                        Op = 5786
	OpSubgroupAvcRefEvaluateWithDualReferenceINTEL                          Op = 5787
	OpSubgroupAvcRefEvaluateWithMultiReferenceINTEL                         Op = 5788
	OpSubgroupAvcRefEvaluateWithMultiReferenceInterlacedINTEL               Op = 5789
	OpSubgroupAvcRefConvertToMceResultINTEL                                 Op = 5790
	OpSubgroupAvcSicInitializeINTEL                                         Op = 5791
	OpSubgroupAvcSicConfigureSkcINTEL                                       Op = 5792
	OpSubgroupAvcSicConfigureIpeLumaINTEL                                   Op = 5793
	OpSubgroupAvcSicConfigureIpeLumaChromaINTEL                             Op = 5794
	OpSubgroupAvcSicGetMotionVectorMaskINTEL                                Op = 5795
	OpSubgroupAvcSicConvertToMcePayloadINTEL                                Op = 5796
	OpSubgroupAvcSicSetIntraLumaShapePenaltyINTEL                           Op = 5797
	OpSubgroupAvcSicSetIntraLumaModeCostFunctionINTEL                       Op = 5798
	OpSubgroupAvcSicSetIntraChromaModeCostFunctionINTEL                     Op = 5799
	OpSubgroupAvcSicSetBilinearFilterEnableINTEL                            Op = 5800
	OpSubgroupAvcSicSetSkcForwardTransformEnableINTEL                       Op = 5801
	OpSubgroupAvcSicSetBlockBasedRawSkipSadINTEL                            Op = 5802
	OpSubgroupAvcSicEvaluateIpeINTEL                                        Op = 5803
	OpSubgroupAvcSicEvaluateWithSingleReferenceINTEL                        Op = 5804
	OpSubgroupAvcSicEvaluateWithDualReferenceINTEL                          Op = 5805
	OpSubgroupAvcSicEvaluateWithMultiReferenceINTEL                         Op = 5806
	OpSubgroupAvcSicEvaluateWithMultiReferenceInterlacedINTEL               Op = 5807
	OpSubgroupAvcSicConvertToMceResultINTEL                                 Op = 5808
	OpSubgroupAvcSicGetIpeLumaShapeINTEL                                    Op = 5809
	OpSubgroupAvcSicGetBestIpeLumaDistortionINTEL                           Op = 5810
	OpSubgroupAvcSicGetBestIpeChromaDistortionINTEL                         Op = 5811
	OpSubgroupAvcSicGetPackedIpeLumaModesINTEL                              Op = 5812
	OpSubgroupAvcSicGetIpeChromaModeINTEL                                   Op = 5813
	OpSubgroupAvcSicGetPackedSkcLumaCountThresholdINTEL                     Op = 5814
	OpSubgroupAvcSicGetPackedSkcLumaSumThresholdINTEL                       Op = 5815
	OpSubgroupAvcSicGetInterRawSadsINTEL                                    Op = 5816
	OpVariableLengthArrayINTEL                                              Op = 5818
	OpSaveMemoryINTEL                                                       Op = 5819
	OpRestoreMemoryINTEL                                                    Op = 5820
	OpArbitraryFloatSinCosPiALTERA                                          Op = 5840
	OpArbitraryFloatCastALTERA                                              Op = 5841
	OpArbitraryFloatCastFromIntALTERA                                       Op = 5842
	OpArbitraryFloatCastToIntALTERA                                         Op = 5843
	OpArbitraryFloatAddALTERA                                               Op = 5846
	OpArbitraryFloatSubALTERA                                               Op = 5847
	OpArbitraryFloatMulALTERA                                               Op = 5848
	OpArbitraryFloatDivALTERA                                               Op = 5849
	OpArbitraryFloatGTALTERA                                                Op = 5850
	OpArbitraryFloatGEALTERA                                                Op = 5851
	OpArbitraryFloatLTALTERA                                                Op = 5852
	OpArbitraryFloatLEALTERA                                                Op = 5853
	OpArbitraryFloatEQALTERA                                                Op = 5854
	OpArbitraryFloatRecipALTERA                                             Op = 5855
	OpArbitraryFloatRSqrtALTERA                                             Op = 5856
	OpArbitraryFloatCbrtALTERA                                              Op = 5857
	OpArbitraryFloatHypotALTERA                                             Op = 5858
	OpArbitraryFloatSqrtALTERA                                              Op = 5859
	OpArbitraryFloatLogINTEL                                                Op = 5860
	OpArbitraryFloatLog2INTEL                                               Op = 5861
	OpArbitraryFloatLog10INTEL                                              Op = 5862
	OpArbitraryFloatLog1pINTEL                                              Op = 5863
	OpArbitraryFloatExpINTEL                                                Op = 5864
	OpArbitraryFloatExp2INTEL                                               Op = 5865
	OpArbitraryFloatExp10INTEL                                              Op = 5866
	OpArbitraryFloatExpm1INTEL                                              Op = 5867
	OpArbitraryFloatSinINTEL                                                Op = 5868
	OpArbitraryFloatCosINTEL                                                Op = 5869
	OpArbitraryFloatSinCosINTEL                                             Op = 5870
	OpArbitraryFloatSinPiINTEL                                              Op = 5871
	OpArbitraryFloatCosPiINTEL                                              Op = 5872
	OpArbitraryFloatASinINTEL                                               Op = 5873
	OpArbitraryFloatASinPiINTEL                                             Op = 5874
	OpArbitraryFloatACosINTEL                                               Op = 5875
	OpArbitraryFloatACosPiINTEL                                             Op = 5876
	OpArbitraryFloatATanINTEL                                               Op = 5877
	OpArbitraryFloatATanPiINTEL                                             Op = 5878
	OpArbitraryFloatATan2INTEL                                              Op = 5879
	OpArbitraryFloatPowINTEL                                                Op = 5880
	OpArbitraryFloatPowRINTEL                                               Op = 5881
	OpArbitraryFloatPowNINTEL                                               Op = 5882
	OpLoopControlINTEL                                                      Op = 5887
	OpAliasDomainDeclINTEL                                                  Op = 5911
	OpAliasScopeDeclINTEL                                                   Op = 5912
	OpAliasScopeListDeclINTEL                                               Op = 5913
	OpFixedSqrtALTERA                                                       Op = 5923
	OpFixedRecipALTERA                                                      Op = 5924
	OpFixedRsqrtALTERA                                                      Op = 5925
	OpFixedSinALTERA                                                        Op = 5926
	OpFixedCosALTERA                                                        Op = 5927
	OpFixedSinCosALTERA                                                     Op = 5928
	OpFixedSinPiALTERA                                                      Op = 5929
	OpFixedCosPiALTERA                                                      Op = 5930
	OpFixedSinCosPiALTERA                                                   Op = 5931
	OpFixedLogALTERA                                                        Op = 5932
	OpFixedExpALTERA                                                        Op = 5933
	OpPtrCastToCrossWorkgroupALTERA                                         Op = 5934
	OpCrossWorkgroupCastToPtrALTERA                                         Op = 5938
	OpReadPipeBlockingALTERA                                                Op = 5946
	OpWritePipeBlockingALTERA                                               Op = 5947
	OpFPGARegALTERA                                                         Op = 5949
	OpRayQueryGetRayTMinKHR                                                 Op = 6016
	OpRayQueryGetRayFlagsKHR                                                Op = 6017
	OpRayQueryGetIntersectionTKHR                                           Op = 6018
	OpRayQueryGetIntersectionInstanceCustomIndexKHR                         Op = 6019
	OpRayQueryGetIntersectionInstanceIdKHR                                  Op = 6020
	OpRayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR      Op = 6021
	OpRayQueryGetIntersectionGeometryIndexKHR                               Op = 6022
	OpRayQueryGetIntersectionPrimitiveIndexKHR                              Op = 6023
	OpRayQueryGetIntersectionBarycentricsKHR                                Op = 6024
	OpRayQueryGetIntersectionFrontFaceKHR                                   Op = 6025
	OpRayQueryGetIntersectionCandidateAABBOpaqueKHR                         Op = 6026
	OpRayQueryGetIntersectionObjectRayDirectionKHR                          Op = 6027
	OpRayQueryGetIntersectionObjectRayOriginKHR                             Op = 6028
	OpRayQueryGetWorldRayDirectionKHR                                       Op = 6029
	OpRayQueryGetWorldRayOriginKHR                                          Op = 6030
	OpRayQueryGetIntersectionObjectToWorldKHR                               Op = 6031
	OpRayQueryGetIntersectionWorldToObjectKHR                               Op = 6032
	OpAtomicFAddEXT                                                         Op = 6035
	OpTypeBufferSurfaceINTEL                                                Op = 6086
	OpTypeStructContinuedINTEL                                              Op = 6090
	OpConstantCompositeContinuedINTEL                                       Op = 6091
	OpSpecConstantCompositeContinuedINTEL                                   Op = 6092
	OpCompositeConstructContinuedINTEL                                      Op = 6096
	OpConvertFToBF16INTEL                                                   Op = 6116
	OpConvertBF16ToFINTEL                                                   Op = 6117
	OpControlBarrierArriveINTEL                                             Op = 6142
	OpControlBarrierWaitINTEL                                               Op = 6143
	OpArithmeticFenceEXT                                                    Op = 6145
	OpTaskSequenceCreateALTERA                                              Op = 6163
	OpTaskSequenceAsyncALTERA                                               Op = 6164
	OpTaskSequenceGetALTERA                                                 Op = 6165
	OpTaskSequenceReleaseALTERA                                             Op = 6166
	OpTypeTaskSequenceALTERA                                                Op = 6199
	OpSubgroupBlockPrefetchINTEL                                            Op = 6221
	OpSubgroup2DBlockLoadINTEL                                              Op = 6231
	OpSubgroup2DBlockLoadTransformINTEL                                     Op = 6232
	OpSubgroup2DBlockLoadTransposeINTEL                                     Op = 6233
	OpSubgroup2DBlockPrefetchINTEL                                          Op = 6234
	OpSubgroup2DBlockStoreINTEL                                             Op = 6235
	OpSubgroupMatrixMultiplyAccumulateINTEL                                 Op = 6237
	OpBitwiseFunctionINTEL                                                  Op = 6242
	OpUntypedVariableLengthArrayINTEL                                       Op = 6244
	OpConditionalExtensionINTEL                                             Op = 6248
	OpConditionalEntryPointINTEL                                            Op = 6249
	OpConditionalCapabilityINTEL                                            Op = 6250
	OpSpecConstantTargetINTEL                                               Op = 6251
	OpSpecConstantArchitectureINTEL                                         Op = 6252
	OpSpecConstantCapabilitiesINTEL                                         Op = 6253
	OpConditionalCopyObjectINTEL                                            Op = 6254
	OpGroupIMulKHR                                                          Op = 6401
	OpGroupFMulKHR                                                          Op = 6402
	OpGroupBitwiseAndKHR                                                    Op = 6403
	OpGroupBitwiseOrKHR                                                     Op = 6404
	OpGroupBitwiseXorKHR                                                    Op = 6405
	OpGroupLogicalAndKHR                                                    Op = 6406
	OpGroupLogicalOrKHR                                                     Op = 6407
	OpGroupLogicalXorKHR                                                    Op = 6408
	OpRoundFToTF32INTEL                                                     Op = 6426
	OpMaskedGatherINTEL                                                     Op = 6428
	OpMaskedScatterINTEL                                                    Op = 6429
	OpConvertHandleToImageINTEL                                             Op = 6529
	OpConvertHandleToSamplerINTEL                                           Op = 6530
	OpConvertHandleToSampledImageINTEL                                      Op = 6531
	OpFDot2MixAcc32VALVE                                                    Op = 6916
	OpFDot2MixAcc16VALVE                                                    Op = 6917
	OpFDot4MixAcc32VALVE                                                    Op = 6918
)

// GL is an instruction of GLSL.std.450.
type GL uint32

// The instructions of GLSL.std.450.
const (
	GLRound                 GL = 1
	GLRoundEven             GL = 2
	GLTrunc                 GL = 3
	GLFAbs                  GL = 4
	GLSAbs                  GL = 5
	GLFSign                 GL = 6
	GLSSign                 GL = 7
	GLFloor                 GL = 8
	GLCeil                  GL = 9
	GLFract                 GL = 10
	GLRadians               GL = 11
	GLDegrees               GL = 12
	GLSin                   GL = 13
	GLCos                   GL = 14
	GLTan                   GL = 15
	GLAsin                  GL = 16
	GLAcos                  GL = 17
	GLAtan                  GL = 18
	GLSinh                  GL = 19
	GLCosh                  GL = 20
	GLTanh                  GL = 21
	GLAsinh                 GL = 22
	GLAcosh                 GL = 23
	GLAtanh                 GL = 24
	GLAtan2                 GL = 25
	GLPow                   GL = 26
	GLExp                   GL = 27
	GLLog                   GL = 28
	GLExp2                  GL = 29
	GLLog2                  GL = 30
	GLSqrt                  GL = 31
	GLInverseSqrt           GL = 32
	GLDeterminant           GL = 33
	GLMatrixInverse         GL = 34
	GLModf                  GL = 35
	GLModfStruct            GL = 36
	GLFMin                  GL = 37
	GLUMin                  GL = 38
	GLSMin                  GL = 39
	GLFMax                  GL = 40
	GLUMax                  GL = 41
	GLSMax                  GL = 42
	GLFClamp                GL = 43
	GLUClamp                GL = 44
	GLSClamp                GL = 45
	GLFMix                  GL = 46
	GLIMix                  GL = 47
	GLStep                  GL = 48
	GLSmoothStep            GL = 49
	GLFma                   GL = 50
	GLFrexp                 GL = 51
	GLFrexpStruct           GL = 52
	GLLdexp                 GL = 53
	GLPackSnorm4x8          GL = 54
	GLPackUnorm4x8          GL = 55
	GLPackSnorm2x16         GL = 56
	GLPackUnorm2x16         GL = 57
	GLPackHalf2x16          GL = 58
	GLPackDouble2x32        GL = 59
	GLUnpackSnorm2x16       GL = 60
	GLUnpackUnorm2x16       GL = 61
	GLUnpackHalf2x16        GL = 62
	GLUnpackSnorm4x8        GL = 63
	GLUnpackUnorm4x8        GL = 64
	GLUnpackDouble2x32      GL = 65
	GLLength                GL = 66
	GLDistance              GL = 67
	GLCross                 GL = 68
	GLNormalize             GL = 69
	GLFaceForward           GL = 70
	GLReflect               GL = 71
	GLRefract               GL = 72
	GLFindILsb              GL = 73
	GLFindSMsb              GL = 74
	GLFindUMsb              GL = 75
	GLInterpolateAtCentroid GL = 76
	GLInterpolateAtSample   GL = 77
	GLInterpolateAtOffset   GL = 78
	GLNMin                  GL = 79
	GLNMax                  GL = 80
	GLNClamp                GL = 81
)

// The kinds of operand.
const (
	KindImageOperands                     Kind = 0
	KindFPFastMathMode                    Kind = 1
	KindSelectionControl                  Kind = 2
	KindLoopControl                       Kind = 3
	KindFunctionControl                   Kind = 4
	KindMemorySemantics                   Kind = 5
	KindMemoryAccess                      Kind = 6
	KindKernelProfilingInfo               Kind = 7
	KindRayFlags                          Kind = 8
	KindFragmentShadingRate               Kind = 9
	KindRawAccessChainOperands            Kind = 10
	KindSourceLanguage                    Kind = 11
	KindExecutionModel                    Kind = 12
	KindAddressingModel                   Kind = 13
	KindMemoryModel                       Kind = 14
	KindExecutionMode                     Kind = 15
	KindStorageClass                      Kind = 16
	KindDim                               Kind = 17
	KindSamplerAddressingMode             Kind = 18
	KindSamplerFilterMode                 Kind = 19
	KindImageFormat                       Kind = 20
	KindImageChannelOrder                 Kind = 21
	KindImageChannelDataType              Kind = 22
	KindFPRoundingMode                    Kind = 23
	KindFPDenormMode                      Kind = 24
	KindQuantizationModes                 Kind = 25
	KindFPOperationMode                   Kind = 26
	KindOverflowModes                     Kind = 27
	KindLinkageType                       Kind = 28
	KindAccessQualifier                   Kind = 29
	KindHostAccessQualifier               Kind = 30
	KindFunctionParameterAttribute        Kind = 31
	KindDecoration                        Kind = 32
	KindBuiltIn                           Kind = 33
	KindScope                             Kind = 34
	KindGroupOperation                    Kind = 35
	KindKernelEnqueueFlags                Kind = 36
	KindCapability                        Kind = 37
	KindRayQueryIntersection              Kind = 38
	KindRayQueryCommittedIntersectionType Kind = 39
	KindRayQueryCandidateIntersectionType Kind = 40
	KindPackedVectorFormat                Kind = 41
	KindCooperativeMatrixOperands         Kind = 42
	KindCooperativeMatrixLayout           Kind = 43
	KindCooperativeMatrixUse              Kind = 44
	KindCooperativeMatrixReduce           Kind = 45
	KindTensorClampMode                   Kind = 46
	KindTensorAddressingOperands          Kind = 47
	KindInitializationModeQualifier       Kind = 48
	KindLoadCacheControl                  Kind = 49
	KindStoreCacheControl                 Kind = 50
	KindNamedMaximumNumberOfRegisters     Kind = 51
	KindMatrixMultiplyAccumulateOperands  Kind = 52
	KindFPEncoding                        Kind = 53
	KindCooperativeVectorMatrixLayout     Kind = 54
	KindComponentType                     Kind = 55
	KindIdResultType                      Kind = 56
	KindIdResult                          Kind = 57
	KindIdMemorySemantics                 Kind = 58
	KindIdScope                           Kind = 59
	KindIdRef                             Kind = 60
	KindLiteralInteger                    Kind = 61
	KindLiteralString                     Kind = 62
	KindLiteralFloat                      Kind = 63
	KindLiteralContextDependentNumber     Kind = 64
	KindLiteralExtInstInteger             Kind = 65
	KindLiteralSpecConstantOpInteger      Kind = 66
	KindPairLiteralIntegerIdRef           Kind = 67
	KindPairIdRefLiteralInteger           Kind = 68
	KindPairIdRefIdRef                    Kind = 69
	KindTensorOperands                    Kind = 70
)

// ImageOperands is the SPIR-V enumeration of that name.
type ImageOperands uint32

// Kind returns KindImageOperands.
func (ImageOperands) Kind() Kind { return KindImageOperands }

func (v ImageOperands) String() string { return KindImageOperands.Format(uint32(v)) }

// The values of ImageOperands.
const (
	ImageOperandsNone               ImageOperands = 0
	ImageOperandsBias               ImageOperands = 1
	ImageOperandsLod                ImageOperands = 2
	ImageOperandsGrad               ImageOperands = 4
	ImageOperandsConstOffset        ImageOperands = 8
	ImageOperandsOffset             ImageOperands = 16
	ImageOperandsConstOffsets       ImageOperands = 32
	ImageOperandsSample             ImageOperands = 64
	ImageOperandsMinLod             ImageOperands = 128
	ImageOperandsMakeTexelAvailable ImageOperands = 256
	ImageOperandsMakeTexelVisible   ImageOperands = 512
	ImageOperandsNonPrivateTexel    ImageOperands = 1024
	ImageOperandsVolatileTexel      ImageOperands = 2048
	ImageOperandsSignExtend         ImageOperands = 4096
	ImageOperandsZeroExtend         ImageOperands = 8192
	ImageOperandsNontemporal        ImageOperands = 16384
	ImageOperandsOffsets            ImageOperands = 65536
)

// SelectionControl is the SPIR-V enumeration of that name.
type SelectionControl uint32

// Kind returns KindSelectionControl.
func (SelectionControl) Kind() Kind { return KindSelectionControl }

func (v SelectionControl) String() string { return KindSelectionControl.Format(uint32(v)) }

// The values of SelectionControl.
const (
	SelectionControlNone        SelectionControl = 0
	SelectionControlFlatten     SelectionControl = 1
	SelectionControlDontFlatten SelectionControl = 2
)

// LoopControl is the SPIR-V enumeration of that name.
type LoopControl uint32

// Kind returns KindLoopControl.
func (LoopControl) Kind() Kind { return KindLoopControl }

func (v LoopControl) String() string { return KindLoopControl.Format(uint32(v)) }

// The values of LoopControl.
const (
	LoopControlNone                       LoopControl = 0
	LoopControlUnroll                     LoopControl = 1
	LoopControlDontUnroll                 LoopControl = 2
	LoopControlDependencyInfinite         LoopControl = 4
	LoopControlDependencyLength           LoopControl = 8
	LoopControlMinIterations              LoopControl = 16
	LoopControlMaxIterations              LoopControl = 32
	LoopControlIterationMultiple          LoopControl = 64
	LoopControlPeelCount                  LoopControl = 128
	LoopControlPartialCount               LoopControl = 256
	LoopControlInitiationIntervalALTERA   LoopControl = 65536
	LoopControlMaxConcurrencyALTERA       LoopControl = 131072
	LoopControlDependencyArrayALTERA      LoopControl = 262144
	LoopControlPipelineEnableALTERA       LoopControl = 524288
	LoopControlLoopCoalesceALTERA         LoopControl = 1048576
	LoopControlMaxInterleavingALTERA      LoopControl = 2097152
	LoopControlSpeculatedIterationsALTERA LoopControl = 4194304
	LoopControlNoFusionALTERA             LoopControl = 8388608
	LoopControlLoopCountALTERA            LoopControl = 16777216
	LoopControlMaxReinvocationDelayALTERA LoopControl = 33554432
)

// FunctionControl is the SPIR-V enumeration of that name.
type FunctionControl uint32

// Kind returns KindFunctionControl.
func (FunctionControl) Kind() Kind { return KindFunctionControl }

func (v FunctionControl) String() string { return KindFunctionControl.Format(uint32(v)) }

// The values of FunctionControl.
const (
	FunctionControlNone       FunctionControl = 0
	FunctionControlInline     FunctionControl = 1
	FunctionControlDontInline FunctionControl = 2
	FunctionControlPure       FunctionControl = 4
	FunctionControlConst      FunctionControl = 8
	FunctionControlOptNoneEXT FunctionControl = 65536
)

// MemorySemantics is the SPIR-V enumeration of that name.
type MemorySemantics uint32

// Kind returns KindMemorySemantics.
func (MemorySemantics) Kind() Kind { return KindMemorySemantics }

func (v MemorySemantics) String() string { return KindMemorySemantics.Format(uint32(v)) }

// The values of MemorySemantics.
const (
	MemorySemanticsRelaxed                MemorySemantics = 0
	MemorySemanticsAcquire                MemorySemantics = 2
	MemorySemanticsRelease                MemorySemantics = 4
	MemorySemanticsAcquireRelease         MemorySemantics = 8
	MemorySemanticsSequentiallyConsistent MemorySemantics = 16
	MemorySemanticsUniformMemory          MemorySemantics = 64
	MemorySemanticsSubgroupMemory         MemorySemantics = 128
	MemorySemanticsWorkgroupMemory        MemorySemantics = 256
	MemorySemanticsCrossWorkgroupMemory   MemorySemantics = 512
	MemorySemanticsAtomicCounterMemory    MemorySemantics = 1024
	MemorySemanticsImageMemory            MemorySemantics = 2048
	MemorySemanticsOutputMemory           MemorySemantics = 4096
	MemorySemanticsMakeAvailable          MemorySemantics = 8192
	MemorySemanticsMakeVisible            MemorySemantics = 16384
	MemorySemanticsVolatile               MemorySemantics = 32768
)

// MemoryAccess is the SPIR-V enumeration of that name.
type MemoryAccess uint32

// Kind returns KindMemoryAccess.
func (MemoryAccess) Kind() Kind { return KindMemoryAccess }

func (v MemoryAccess) String() string { return KindMemoryAccess.Format(uint32(v)) }

// The values of MemoryAccess.
const (
	MemoryAccessNone                 MemoryAccess = 0
	MemoryAccessVolatile             MemoryAccess = 1
	MemoryAccessAligned              MemoryAccess = 2
	MemoryAccessNontemporal          MemoryAccess = 4
	MemoryAccessMakePointerAvailable MemoryAccess = 8
	MemoryAccessMakePointerVisible   MemoryAccess = 16
	MemoryAccessNonPrivatePointer    MemoryAccess = 32
	MemoryAccessAliasScopeINTELMask  MemoryAccess = 65536
	MemoryAccessNoAliasINTELMask     MemoryAccess = 131072
)

// ExecutionModel is the SPIR-V enumeration of that name.
type ExecutionModel uint32

// Kind returns KindExecutionModel.
func (ExecutionModel) Kind() Kind { return KindExecutionModel }

func (v ExecutionModel) String() string { return KindExecutionModel.Format(uint32(v)) }

// The values of ExecutionModel.
const (
	ExecutionModelVertex                 ExecutionModel = 0
	ExecutionModelTessellationControl    ExecutionModel = 1
	ExecutionModelTessellationEvaluation ExecutionModel = 2
	ExecutionModelGeometry               ExecutionModel = 3
	ExecutionModelFragment               ExecutionModel = 4
	ExecutionModelGLCompute              ExecutionModel = 5
	ExecutionModelKernel                 ExecutionModel = 6
	ExecutionModelTaskNV                 ExecutionModel = 5267
	ExecutionModelMeshNV                 ExecutionModel = 5268
	ExecutionModelRayGenerationKHR       ExecutionModel = 5313
	ExecutionModelIntersectionKHR        ExecutionModel = 5314
	ExecutionModelAnyHitKHR              ExecutionModel = 5315
	ExecutionModelClosestHitKHR          ExecutionModel = 5316
	ExecutionModelMissKHR                ExecutionModel = 5317
	ExecutionModelCallableKHR            ExecutionModel = 5318
	ExecutionModelTaskEXT                ExecutionModel = 5364
	ExecutionModelMeshEXT                ExecutionModel = 5365
)

// AddressingModel is the SPIR-V enumeration of that name.
type AddressingModel uint32

// Kind returns KindAddressingModel.
func (AddressingModel) Kind() Kind { return KindAddressingModel }

func (v AddressingModel) String() string { return KindAddressingModel.Format(uint32(v)) }

// The values of AddressingModel.
const (
	AddressingModelLogical                 AddressingModel = 0
	AddressingModelPhysical32              AddressingModel = 1
	AddressingModelPhysical64              AddressingModel = 2
	AddressingModelPhysicalStorageBuffer64 AddressingModel = 5348
)

// MemoryModel is the SPIR-V enumeration of that name.
type MemoryModel uint32

// Kind returns KindMemoryModel.
func (MemoryModel) Kind() Kind { return KindMemoryModel }

func (v MemoryModel) String() string { return KindMemoryModel.Format(uint32(v)) }

// The values of MemoryModel.
const (
	MemoryModelSimple  MemoryModel = 0
	MemoryModelGLSL450 MemoryModel = 1
	MemoryModelOpenCL  MemoryModel = 2
	MemoryModelVulkan  MemoryModel = 3
)

// ExecutionMode is the SPIR-V enumeration of that name.
type ExecutionMode uint32

// Kind returns KindExecutionMode.
func (ExecutionMode) Kind() Kind { return KindExecutionMode }

func (v ExecutionMode) String() string { return KindExecutionMode.Format(uint32(v)) }

// The values of ExecutionMode.
const (
	ExecutionModeInvocations                         ExecutionMode = 0
	ExecutionModeSpacingEqual                        ExecutionMode = 1
	ExecutionModeSpacingFractionalEven               ExecutionMode = 2
	ExecutionModeSpacingFractionalOdd                ExecutionMode = 3
	ExecutionModeVertexOrderCw                       ExecutionMode = 4
	ExecutionModeVertexOrderCcw                      ExecutionMode = 5
	ExecutionModePixelCenterInteger                  ExecutionMode = 6
	ExecutionModeOriginUpperLeft                     ExecutionMode = 7
	ExecutionModeOriginLowerLeft                     ExecutionMode = 8
	ExecutionModeEarlyFragmentTests                  ExecutionMode = 9
	ExecutionModePointMode                           ExecutionMode = 10
	ExecutionModeXfb                                 ExecutionMode = 11
	ExecutionModeDepthReplacing                      ExecutionMode = 12
	ExecutionModeDepthGreater                        ExecutionMode = 14
	ExecutionModeDepthLess                           ExecutionMode = 15
	ExecutionModeDepthUnchanged                      ExecutionMode = 16
	ExecutionModeLocalSize                           ExecutionMode = 17
	ExecutionModeLocalSizeHint                       ExecutionMode = 18
	ExecutionModeInputPoints                         ExecutionMode = 19
	ExecutionModeInputLines                          ExecutionMode = 20
	ExecutionModeInputLinesAdjacency                 ExecutionMode = 21
	ExecutionModeTriangles                           ExecutionMode = 22
	ExecutionModeInputTrianglesAdjacency             ExecutionMode = 23
	ExecutionModeQuads                               ExecutionMode = 24
	ExecutionModeIsolines                            ExecutionMode = 25
	ExecutionModeOutputVertices                      ExecutionMode = 26
	ExecutionModeOutputPoints                        ExecutionMode = 27
	ExecutionModeOutputLineStrip                     ExecutionMode = 28
	ExecutionModeOutputTriangleStrip                 ExecutionMode = 29
	ExecutionModeVecTypeHint                         ExecutionMode = 30
	ExecutionModeContractionOff                      ExecutionMode = 31
	ExecutionModeInitializer                         ExecutionMode = 33
	ExecutionModeFinalizer                           ExecutionMode = 34
	ExecutionModeSubgroupSize                        ExecutionMode = 35
	ExecutionModeSubgroupsPerWorkgroup               ExecutionMode = 36
	ExecutionModeSubgroupsPerWorkgroupId             ExecutionMode = 37
	ExecutionModeLocalSizeId                         ExecutionMode = 38
	ExecutionModeLocalSizeHintId                     ExecutionMode = 39
	ExecutionModeNonCoherentColorAttachmentReadEXT   ExecutionMode = 4169
	ExecutionModeNonCoherentDepthAttachmentReadEXT   ExecutionMode = 4170
	ExecutionModeNonCoherentStencilAttachmentReadEXT ExecutionMode = 4171
	ExecutionModeSubgroupUniformControlFlowKHR       ExecutionMode = 4421
	ExecutionModePostDepthCoverage                   ExecutionMode = 4446
	ExecutionModeDenormPreserve                      ExecutionMode = 4459
	ExecutionModeDenormFlushToZero                   ExecutionMode = 4460
	ExecutionModeSignedZeroInfNanPreserve            ExecutionMode = 4461
	ExecutionModeRoundingModeRTE                     ExecutionMode = 4462
	ExecutionModeRoundingModeRTZ                     ExecutionMode = 4463
	ExecutionModeNonCoherentTileAttachmentReadQCOM   ExecutionMode = 4489
	ExecutionModeTileShadingRateQCOM                 ExecutionMode = 4490
	ExecutionModeEarlyAndLateFragmentTestsAMD        ExecutionMode = 5017
	ExecutionModeStencilRefReplacingEXT              ExecutionMode = 5027
	ExecutionModeCoalescingAMDX                      ExecutionMode = 5069
	ExecutionModeIsApiEntryAMDX                      ExecutionMode = 5070
	ExecutionModeMaxNodeRecursionAMDX                ExecutionMode = 5071
	ExecutionModeStaticNumWorkgroupsAMDX             ExecutionMode = 5072
	ExecutionModeShaderIndexAMDX                     ExecutionMode = 5073
	ExecutionModeMaxNumWorkgroupsAMDX                ExecutionMode = 5077
	ExecutionModeStencilRefUnchangedFrontAMD         ExecutionMode = 5079
	ExecutionModeStencilRefGreaterFrontAMD           ExecutionMode = 5080
	ExecutionModeStencilRefLessFrontAMD              ExecutionMode = 5081
	ExecutionModeStencilRefUnchangedBackAMD          ExecutionMode = 5082
	ExecutionModeStencilRefGreaterBackAMD            ExecutionMode = 5083
	ExecutionModeStencilRefLessBackAMD               ExecutionMode = 5084
	ExecutionModeQuadDerivativesKHR                  ExecutionMode = 5088
	ExecutionModeRequireFullQuadsKHR                 ExecutionMode = 5089
	ExecutionModeSharesInputWithAMDX                 ExecutionMode = 5102
	ExecutionModeArithmeticPoisonKHR                 ExecutionMode = 5157
	ExecutionModeOutputLinesEXT                      ExecutionMode = 5269
	ExecutionModeOutputPrimitivesEXT                 ExecutionMode = 5270
	ExecutionModeDerivativeGroupQuadsKHR             ExecutionMode = 5289
	ExecutionModeDerivativeGroupLinearKHR            ExecutionMode = 5290
	ExecutionModeOutputTrianglesEXT                  ExecutionMode = 5298
	ExecutionModePixelInterlockOrderedEXT            ExecutionMode = 5366
	ExecutionModePixelInterlockUnorderedEXT          ExecutionMode = 5367
	ExecutionModeSampleInterlockOrderedEXT           ExecutionMode = 5368
	ExecutionModeSampleInterlockUnorderedEXT         ExecutionMode = 5369
	ExecutionModeShadingRateInterlockOrderedEXT      ExecutionMode = 5370
	ExecutionModeShadingRateInterlockUnorderedEXT    ExecutionMode = 5371
	ExecutionModeShader64BitIndexingEXT              ExecutionMode = 5427
	ExecutionModeSharedLocalMemorySizeINTEL          ExecutionMode = 5618
	ExecutionModeRoundingModeRTPINTEL                ExecutionMode = 5620
	ExecutionModeRoundingModeRTNINTEL                ExecutionMode = 5621
	ExecutionModeFloatingPointModeALTINTEL           ExecutionMode = 5622
	ExecutionModeFloatingPointModeIEEEINTEL          ExecutionMode = 5623
	ExecutionModeMaxWorkgroupSizeINTEL               ExecutionMode = 5893
	ExecutionModeMaxWorkDimINTEL                     ExecutionMode = 5894
	ExecutionModeNoGlobalOffsetINTEL                 ExecutionMode = 5895
	ExecutionModeNumSIMDWorkitemsINTEL               ExecutionMode = 5896
	ExecutionModeSchedulerTargetFmaxMhzINTEL         ExecutionMode = 5903
	ExecutionModeMaximallyReconvergesKHR             ExecutionMode = 6023
	ExecutionModeFPFastMathDefault                   ExecutionMode = 6028
	ExecutionModeStreamingInterfaceINTEL             ExecutionMode = 6154
	ExecutionModeRegisterMapInterfaceINTEL           ExecutionMode = 6160
	ExecutionModeNamedBarrierCountINTEL              ExecutionMode = 6417
	ExecutionModeMaximumRegistersINTEL               ExecutionMode = 6461
	ExecutionModeMaximumRegistersIdINTEL             ExecutionMode = 6462
	ExecutionModeNamedMaximumRegistersINTEL          ExecutionMode = 6463
)

// StorageClass is the SPIR-V enumeration of that name.
type StorageClass uint32

// Kind returns KindStorageClass.
func (StorageClass) Kind() Kind { return KindStorageClass }

func (v StorageClass) String() string { return KindStorageClass.Format(uint32(v)) }

// The values of StorageClass.
const (
	StorageClassUniformConstant         StorageClass = 0
	StorageClassInput                   StorageClass = 1
	StorageClassUniform                 StorageClass = 2
	StorageClassOutput                  StorageClass = 3
	StorageClassWorkgroup               StorageClass = 4
	StorageClassCrossWorkgroup          StorageClass = 5
	StorageClassPrivate                 StorageClass = 6
	StorageClassFunction                StorageClass = 7
	StorageClassGeneric                 StorageClass = 8
	StorageClassPushConstant            StorageClass = 9
	StorageClassAtomicCounter           StorageClass = 10
	StorageClassImage                   StorageClass = 11
	StorageClassStorageBuffer           StorageClass = 12
	StorageClassTileImageEXT            StorageClass = 4172
	StorageClassTileAttachmentQCOM      StorageClass = 4491
	StorageClassNodePayloadAMDX         StorageClass = 5068
	StorageClassCallableDataKHR         StorageClass = 5328
	StorageClassIncomingCallableDataKHR StorageClass = 5329
	StorageClassRayPayloadKHR           StorageClass = 5338
	StorageClassHitAttributeKHR         StorageClass = 5339
	StorageClassIncomingRayPayloadKHR   StorageClass = 5342
	StorageClassShaderRecordBufferKHR   StorageClass = 5343
	StorageClassPhysicalStorageBuffer   StorageClass = 5349
	StorageClassHitObjectAttributeNV    StorageClass = 5385
	StorageClassTaskPayloadWorkgroupEXT StorageClass = 5402
	StorageClassHitObjectAttributeEXT   StorageClass = 5411
	StorageClassCodeSectionINTEL        StorageClass = 5605
	StorageClassDeviceOnlyALTERA        StorageClass = 5936
	StorageClassHostOnlyALTERA          StorageClass = 5937
)

// Dim is the SPIR-V enumeration of that name.
type Dim uint32

// Kind returns KindDim.
func (Dim) Kind() Kind { return KindDim }

func (v Dim) String() string { return KindDim.Format(uint32(v)) }

// The values of Dim.
const (
	Dim1D               Dim = 0
	Dim2D               Dim = 1
	Dim3D               Dim = 2
	DimCube             Dim = 3
	DimRect             Dim = 4
	DimBuffer           Dim = 5
	DimSubpassData      Dim = 6
	DimTileImageDataEXT Dim = 4173
)

// ImageFormat is the SPIR-V enumeration of that name.
type ImageFormat uint32

// Kind returns KindImageFormat.
func (ImageFormat) Kind() Kind { return KindImageFormat }

func (v ImageFormat) String() string { return KindImageFormat.Format(uint32(v)) }

// The values of ImageFormat.
const (
	ImageFormatUnknown      ImageFormat = 0
	ImageFormatRgba32f      ImageFormat = 1
	ImageFormatRgba16f      ImageFormat = 2
	ImageFormatR32f         ImageFormat = 3
	ImageFormatRgba8        ImageFormat = 4
	ImageFormatRgba8Snorm   ImageFormat = 5
	ImageFormatRg32f        ImageFormat = 6
	ImageFormatRg16f        ImageFormat = 7
	ImageFormatR11fG11fB10f ImageFormat = 8
	ImageFormatR16f         ImageFormat = 9
	ImageFormatRgba16       ImageFormat = 10
	ImageFormatRgb10A2      ImageFormat = 11
	ImageFormatRg16         ImageFormat = 12
	ImageFormatRg8          ImageFormat = 13
	ImageFormatR16          ImageFormat = 14
	ImageFormatR8           ImageFormat = 15
	ImageFormatRgba16Snorm  ImageFormat = 16
	ImageFormatRg16Snorm    ImageFormat = 17
	ImageFormatRg8Snorm     ImageFormat = 18
	ImageFormatR16Snorm     ImageFormat = 19
	ImageFormatR8Snorm      ImageFormat = 20
	ImageFormatRgba32i      ImageFormat = 21
	ImageFormatRgba16i      ImageFormat = 22
	ImageFormatRgba8i       ImageFormat = 23
	ImageFormatR32i         ImageFormat = 24
	ImageFormatRg32i        ImageFormat = 25
	ImageFormatRg16i        ImageFormat = 26
	ImageFormatRg8i         ImageFormat = 27
	ImageFormatR16i         ImageFormat = 28
	ImageFormatR8i          ImageFormat = 29
	ImageFormatRgba32ui     ImageFormat = 30
	ImageFormatRgba16ui     ImageFormat = 31
	ImageFormatRgba8ui      ImageFormat = 32
	ImageFormatR32ui        ImageFormat = 33
	ImageFormatRgb10a2ui    ImageFormat = 34
	ImageFormatRg32ui       ImageFormat = 35
	ImageFormatRg16ui       ImageFormat = 36
	ImageFormatRg8ui        ImageFormat = 37
	ImageFormatR16ui        ImageFormat = 38
	ImageFormatR8ui         ImageFormat = 39
	ImageFormatR64ui        ImageFormat = 40
	ImageFormatR64i         ImageFormat = 41
)

// Decoration is the SPIR-V enumeration of that name.
type Decoration uint32

// Kind returns KindDecoration.
func (Decoration) Kind() Kind { return KindDecoration }

func (v Decoration) String() string { return KindDecoration.Format(uint32(v)) }

// The values of Decoration.
const (
	DecorationRelaxedPrecision                            Decoration = 0
	DecorationSpecId                                      Decoration = 1
	DecorationBlock                                       Decoration = 2
	DecorationBufferBlock                                 Decoration = 3
	DecorationRowMajor                                    Decoration = 4
	DecorationColMajor                                    Decoration = 5
	DecorationArrayStride                                 Decoration = 6
	DecorationMatrixStride                                Decoration = 7
	DecorationGLSLShared                                  Decoration = 8
	DecorationGLSLPacked                                  Decoration = 9
	DecorationCPacked                                     Decoration = 10
	DecorationBuiltIn                                     Decoration = 11
	DecorationNoPerspective                               Decoration = 13
	DecorationFlat                                        Decoration = 14
	DecorationPatch                                       Decoration = 15
	DecorationCentroid                                    Decoration = 16
	DecorationSample                                      Decoration = 17
	DecorationInvariant                                   Decoration = 18
	DecorationRestrict                                    Decoration = 19
	DecorationAliased                                     Decoration = 20
	DecorationVolatile                                    Decoration = 21
	DecorationConstant                                    Decoration = 22
	DecorationCoherent                                    Decoration = 23
	DecorationNonWritable                                 Decoration = 24
	DecorationNonReadable                                 Decoration = 25
	DecorationUniform                                     Decoration = 26
	DecorationUniformId                                   Decoration = 27
	DecorationSaturatedConversion                         Decoration = 28
	DecorationStream                                      Decoration = 29
	DecorationLocation                                    Decoration = 30
	DecorationComponent                                   Decoration = 31
	DecorationIndex                                       Decoration = 32
	DecorationBinding                                     Decoration = 33
	DecorationDescriptorSet                               Decoration = 34
	DecorationOffset                                      Decoration = 35
	DecorationXfbBuffer                                   Decoration = 36
	DecorationXfbStride                                   Decoration = 37
	DecorationFuncParamAttr                               Decoration = 38
	DecorationFPRoundingMode                              Decoration = 39
	DecorationFPFastMathMode                              Decoration = 40
	DecorationLinkageAttributes                           Decoration = 41
	DecorationNoContraction                               Decoration = 42
	DecorationInputAttachmentIndex                        Decoration = 43
	DecorationAlignment                                   Decoration = 44
	DecorationMaxByteOffset                               Decoration = 45
	DecorationAlignmentId                                 Decoration = 46
	DecorationMaxByteOffsetId                             Decoration = 47
	DecorationSaturatedToLargestFloat8NormalConversionEXT Decoration = 4216
	DecorationNoSignedWrap                                Decoration = 4469
	DecorationNoUnsignedWrap                              Decoration = 4470
	DecorationWeightTextureQCOM                           Decoration = 4487
	DecorationBlockMatchTextureQCOM                       Decoration = 4488
	DecorationBlockMatchSamplerQCOM                       Decoration = 4499
	DecorationExplicitInterpAMD                           Decoration = 4999
	DecorationNodeSharesPayloadLimitsWithAMDX             Decoration = 5019
	DecorationNodeMaxPayloadsAMDX                         Decoration = 5020
	DecorationTrackFinishWritingAMDX                      Decoration = 5078
	DecorationPayloadNodeNameAMDX                         Decoration = 5091
	DecorationPayloadNodeBaseIndexAMDX                    Decoration = 5098
	DecorationPayloadNodeSparseArrayAMDX                  Decoration = 5099
	DecorationPayloadNodeArraySizeAMDX                    Decoration = 5100
	DecorationPayloadDispatchIndirectAMDX                 Decoration = 5105
	DecorationArrayStrideIdEXT                            Decoration = 5124
	DecorationOffsetIdEXT                                 Decoration = 5125
	DecorationUTFEncodedKHR                               Decoration = 5145
	DecorationOverrideCoverageNV                          Decoration = 5248
	DecorationPassthroughNV                               Decoration = 5250
	DecorationViewportRelativeNV                          Decoration = 5252
	DecorationSecondaryViewportRelativeNV                 Decoration = 5256
	DecorationPerPrimitiveEXT                             Decoration = 5271
	DecorationPerViewNV                                   Decoration = 5272
	DecorationPerTaskNV                                   Decoration = 5273
	DecorationPerVertexKHR                                Decoration = 5285
	DecorationNonUniform                                  Decoration = 5300
	DecorationRestrictPointer                             Decoration = 5355
	DecorationAliasedPointer                              Decoration = 5356
	DecorationMemberOffsetNV                              Decoration = 5358
	DecorationHitObjectShaderRecordBufferNV               Decoration = 5386
	DecorationHitObjectShaderRecordBufferEXT              Decoration = 5389
	DecorationBankNV                                      Decoration = 5397
	DecorationBindlessSamplerNV                           Decoration = 5398
	DecorationBindlessImageNV                             Decoration = 5399
	DecorationBoundSamplerNV                              Decoration = 5400
	DecorationBoundImageNV                                Decoration = 5401
	DecorationSIMTCallINTEL                               Decoration = 5599
	DecorationReferencedIndirectlyINTEL                   Decoration = 5602
	DecorationClobberINTEL                                Decoration = 5607
	DecorationSideEffectsINTEL                            Decoration = 5608
	DecorationVectorComputeVariableINTEL                  Decoration = 5624
	DecorationFuncParamIOKindINTEL                        Decoration = 5625
	DecorationVectorComputeFunctionINTEL                  Decoration = 5626
	DecorationStackCallINTEL                              Decoration = 5627
	DecorationGlobalVariableOffsetINTEL                   Decoration = 5628
	DecorationCounterBuffer                               Decoration = 5634
	DecorationUserSemantic                                Decoration = 5635
	DecorationUserTypeGOOGLE                              Decoration = 5636
	DecorationFunctionRoundingModeINTEL                   Decoration = 5822
	DecorationFunctionDenormModeINTEL                     Decoration = 5823
	DecorationRegisterALTERA                              Decoration = 5825
	DecorationMemoryALTERA                                Decoration = 5826
	DecorationNumbanksALTERA                              Decoration = 5827
	DecorationBankwidthALTERA                             Decoration = 5828
	DecorationMaxPrivateCopiesALTERA                      Decoration = 5829
	DecorationSinglepumpALTERA                            Decoration = 5830
	DecorationDoublepumpALTERA                            Decoration = 5831
	DecorationMaxReplicatesALTERA                         Decoration = 5832
	DecorationSimpleDualPortALTERA                        Decoration = 5833
	DecorationMergeALTERA                                 Decoration = 5834
	DecorationBankBitsALTERA                              Decoration = 5835
	DecorationForcePow2DepthALTERA                        Decoration = 5836
	DecorationStridesizeALTERA                            Decoration = 5883
	DecorationWordsizeALTERA                              Decoration = 5884
	DecorationTrueDualPortALTERA                          Decoration = 5885
	DecorationBurstCoalesceALTERA                         Decoration = 5899
	DecorationCacheSizeALTERA                             Decoration = 5900
	DecorationDontStaticallyCoalesceALTERA                Decoration = 5901
	DecorationPrefetchALTERA                              Decoration = 5902
	DecorationStallEnableALTERA                           Decoration = 5905
	DecorationFuseLoopsInFunctionALTERA                   Decoration = 5907
	DecorationMathOpDSPModeALTERA                         Decoration = 5909
	DecorationAliasScopeINTEL                             Decoration = 5914
	DecorationNoAliasINTEL                                Decoration = 5915
	DecorationInitiationIntervalALTERA                    Decoration = 5917
	DecorationMaxConcurrencyALTERA                        Decoration = 5918
	DecorationPipelineEnableALTERA                        Decoration = 5919
	DecorationBufferLocationALTERA                        Decoration = 5921
	DecorationIOPipeStorageALTERA                         Decoration = 5944
	DecorationFunctionFloatingPointModeINTEL              Decoration = 6080
	DecorationSingleElementVectorINTEL                    Decoration = 6085
	DecorationVectorComputeCallableFunctionINTEL          Decoration = 6087
	DecorationMediaBlockIOINTEL                           Decoration = 6140
	DecorationStallFreeALTERA                             Decoration = 6151
	DecorationFPMaxErrorDecorationINTEL                   Decoration = 6170
	DecorationLatencyControlLabelALTERA                   Decoration = 6172
	DecorationLatencyControlConstraintALTERA              Decoration = 6173
	DecorationConduitKernelArgumentALTERA                 Decoration = 6175
	DecorationRegisterMapKernelArgumentALTERA             Decoration = 6176
	DecorationMMHostInterfaceAddressWidthALTERA           Decoration = 6177
	DecorationMMHostInterfaceDataWidthALTERA              Decoration = 6178
	DecorationMMHostInterfaceLatencyALTERA                Decoration = 6179
	DecorationMMHostInterfaceReadWriteModeALTERA          Decoration = 6180
	DecorationMMHostInterfaceMaxBurstALTERA               Decoration = 6181
	DecorationMMHostInterfaceWaitRequestALTERA            Decoration = 6182
	DecorationStableKernelArgumentALTERA                  Decoration = 6183
	DecorationHostAccessINTEL                             Decoration = 6188
	DecorationInitModeALTERA                              Decoration = 6190
	DecorationImplementInRegisterMapALTERA                Decoration = 6191
	DecorationConditionalINTEL                            Decoration = 6247
	DecorationCacheControlLoadINTEL                       Decoration = 6442
	DecorationCacheControlStoreINTEL                      Decoration = 6443
)

// BuiltIn is the SPIR-V enumeration of that name.
type BuiltIn uint32

// Kind returns KindBuiltIn.
func (BuiltIn) Kind() Kind { return KindBuiltIn }

func (v BuiltIn) String() string { return KindBuiltIn.Format(uint32(v)) }

// The values of BuiltIn.
const (
	BuiltInPosition                             BuiltIn = 0
	BuiltInPointSize                            BuiltIn = 1
	BuiltInClipDistance                         BuiltIn = 3
	BuiltInCullDistance                         BuiltIn = 4
	BuiltInVertexId                             BuiltIn = 5
	BuiltInInstanceId                           BuiltIn = 6
	BuiltInPrimitiveId                          BuiltIn = 7
	BuiltInInvocationId                         BuiltIn = 8
	BuiltInLayer                                BuiltIn = 9
	BuiltInViewportIndex                        BuiltIn = 10
	BuiltInTessLevelOuter                       BuiltIn = 11
	BuiltInTessLevelInner                       BuiltIn = 12
	BuiltInTessCoord                            BuiltIn = 13
	BuiltInPatchVertices                        BuiltIn = 14
	BuiltInFragCoord                            BuiltIn = 15
	BuiltInPointCoord                           BuiltIn = 16
	BuiltInFrontFacing                          BuiltIn = 17
	BuiltInSampleId                             BuiltIn = 18
	BuiltInSamplePosition                       BuiltIn = 19
	BuiltInSampleMask                           BuiltIn = 20
	BuiltInFragDepth                            BuiltIn = 22
	BuiltInHelperInvocation                     BuiltIn = 23
	BuiltInNumWorkgroups                        BuiltIn = 24
	BuiltInWorkgroupSize                        BuiltIn = 25
	BuiltInWorkgroupId                          BuiltIn = 26
	BuiltInLocalInvocationId                    BuiltIn = 27
	BuiltInGlobalInvocationId                   BuiltIn = 28
	BuiltInLocalInvocationIndex                 BuiltIn = 29
	BuiltInWorkDim                              BuiltIn = 30
	BuiltInGlobalSize                           BuiltIn = 31
	BuiltInEnqueuedWorkgroupSize                BuiltIn = 32
	BuiltInGlobalOffset                         BuiltIn = 33
	BuiltInGlobalLinearId                       BuiltIn = 34
	BuiltInSubgroupSize                         BuiltIn = 36
	BuiltInSubgroupMaxSize                      BuiltIn = 37
	BuiltInNumSubgroups                         BuiltIn = 38
	BuiltInNumEnqueuedSubgroups                 BuiltIn = 39
	BuiltInSubgroupId                           BuiltIn = 40
	BuiltInSubgroupLocalInvocationId            BuiltIn = 41
	BuiltInVertexIndex                          BuiltIn = 42
	BuiltInInstanceIndex                        BuiltIn = 43
	BuiltInCoreIDARM                            BuiltIn = 4160
	BuiltInCoreCountARM                         BuiltIn = 4161
	BuiltInCoreMaxIDARM                         BuiltIn = 4162
	BuiltInWarpIDARM                            BuiltIn = 4163
	BuiltInWarpMaxIDARM                         BuiltIn = 4164
	BuiltInSubgroupEqMask                       BuiltIn = 4416
	BuiltInSubgroupGeMask                       BuiltIn = 4417
	BuiltInSubgroupGtMask                       BuiltIn = 4418
	BuiltInSubgroupLeMask                       BuiltIn = 4419
	BuiltInSubgroupLtMask                       BuiltIn = 4420
	BuiltInBaseVertex                           BuiltIn = 4424
	BuiltInBaseInstance                         BuiltIn = 4425
	BuiltInDrawIndex                            BuiltIn = 4426
	BuiltInPrimitiveShadingRateKHR              BuiltIn = 4432
	BuiltInDeviceIndex                          BuiltIn = 4438
	BuiltInViewIndex                            BuiltIn = 4440
	BuiltInShadingRateKHR                       BuiltIn = 4444
	BuiltInTileOffsetQCOM                       BuiltIn = 4492
	BuiltInTileDimensionQCOM                    BuiltIn = 4493
	BuiltInTileApronSizeQCOM                    BuiltIn = 4494
	BuiltInBaryCoordNoPerspAMD                  BuiltIn = 4992
	BuiltInBaryCoordNoPerspCentroidAMD          BuiltIn = 4993
	BuiltInBaryCoordNoPerspSampleAMD            BuiltIn = 4994
	BuiltInBaryCoordSmoothAMD                   BuiltIn = 4995
	BuiltInBaryCoordSmoothCentroidAMD           BuiltIn = 4996
	BuiltInBaryCoordSmoothSampleAMD             BuiltIn = 4997
	BuiltInBaryCoordPullModelAMD                BuiltIn = 4998
	BuiltInFragStencilRefEXT                    BuiltIn = 5014
	BuiltInRemainingRecursionLevelsAMDX         BuiltIn = 5021
	BuiltInShaderIndexAMDX                      BuiltIn = 5073
	BuiltInSamplerHeapEXT                       BuiltIn = 5122
	BuiltInResourceHeapEXT                      BuiltIn = 5123
	BuiltInViewportMaskNV                       BuiltIn = 5253
	BuiltInSecondaryPositionNV                  BuiltIn = 5257
	BuiltInSecondaryViewportMaskNV              BuiltIn = 5258
	BuiltInPositionPerViewNV                    BuiltIn = 5261
	BuiltInViewportMaskPerViewNV                BuiltIn = 5262
	BuiltInFullyCoveredEXT                      BuiltIn = 5264
	BuiltInTaskCountNV                          BuiltIn = 5274
	BuiltInPrimitiveCountNV                     BuiltIn = 5275
	BuiltInPrimitiveIndicesNV                   BuiltIn = 5276
	BuiltInClipDistancePerViewNV                BuiltIn = 5277
	BuiltInCullDistancePerViewNV                BuiltIn = 5278
	BuiltInLayerPerViewNV                       BuiltIn = 5279
	BuiltInMeshViewCountNV                      BuiltIn = 5280
	BuiltInMeshViewIndicesNV                    BuiltIn = 5281
	BuiltInBaryCoordKHR                         BuiltIn = 5286
	BuiltInBaryCoordNoPerspKHR                  BuiltIn = 5287
	BuiltInFragSizeEXT                          BuiltIn = 5292
	BuiltInFragInvocationCountEXT               BuiltIn = 5293
	BuiltInPrimitivePointIndicesEXT             BuiltIn = 5294
	BuiltInPrimitiveLineIndicesEXT              BuiltIn = 5295
	BuiltInPrimitiveTriangleIndicesEXT          BuiltIn = 5296
	BuiltInCullPrimitiveEXT                     BuiltIn = 5299
	BuiltInLaunchIdKHR                          BuiltIn = 5319
	BuiltInLaunchSizeKHR                        BuiltIn = 5320
	BuiltInWorldRayOriginKHR                    BuiltIn = 5321
	BuiltInWorldRayDirectionKHR                 BuiltIn = 5322
	BuiltInObjectRayOriginKHR                   BuiltIn = 5323
	BuiltInObjectRayDirectionKHR                BuiltIn = 5324
	BuiltInRayTminKHR                           BuiltIn = 5325
	BuiltInRayTmaxKHR                           BuiltIn = 5326
	BuiltInInstanceCustomIndexKHR               BuiltIn = 5327
	BuiltInObjectToWorldKHR                     BuiltIn = 5330
	BuiltInWorldToObjectKHR                     BuiltIn = 5331
	BuiltInHitTNV                               BuiltIn = 5332
	BuiltInHitKindKHR                           BuiltIn = 5333
	BuiltInCurrentRayTimeNV                     BuiltIn = 5334
	BuiltInHitTriangleVertexPositionsKHR        BuiltIn = 5335
	BuiltInHitMicroTriangleVertexPositionsNV    BuiltIn = 5337
	BuiltInHitMicroTriangleVertexBarycentricsNV BuiltIn = 5344
	BuiltInIncomingRayFlagsKHR                  BuiltIn = 5351
	BuiltInRayGeometryIndexKHR                  BuiltIn = 5352
	BuiltInHitIsSphereNV                        BuiltIn = 5359
	BuiltInHitIsLSSNV                           BuiltIn = 5360
	BuiltInHitSpherePositionNV                  BuiltIn = 5361
	BuiltInWarpsPerSMNV                         BuiltIn = 5374
	BuiltInSMCountNV                            BuiltIn = 5375
	BuiltInWarpIDNV                             BuiltIn = 5376
	BuiltInSMIDNV                               BuiltIn = 5377
	BuiltInHitLSSPositionsNV                    BuiltIn = 5396
	BuiltInHitKindFrontFacingMicroTriangleNV    BuiltIn = 5405
	BuiltInHitKindBackFacingMicroTriangleNV     BuiltIn = 5406
	BuiltInHitSphereRadiusNV                    BuiltIn = 5420
	BuiltInHitLSSRadiiNV                        BuiltIn = 5421
	BuiltInClusterIDNV                          BuiltIn = 5436
	BuiltInCullMaskKHR                          BuiltIn = 6021
)

// Scope is the SPIR-V enumeration of that name.
type Scope uint32

// Kind returns KindScope.
func (Scope) Kind() Kind { return KindScope }

func (v Scope) String() string { return KindScope.Format(uint32(v)) }

// The values of Scope.
const (
	ScopeCrossDevice   Scope = 0
	ScopeDevice        Scope = 1
	ScopeWorkgroup     Scope = 2
	ScopeSubgroup      Scope = 3
	ScopeInvocation    Scope = 4
	ScopeQueueFamily   Scope = 5
	ScopeShaderCallKHR Scope = 6
)

// GroupOperation is the SPIR-V enumeration of that name.
type GroupOperation uint32

// Kind returns KindGroupOperation.
func (GroupOperation) Kind() Kind { return KindGroupOperation }

func (v GroupOperation) String() string { return KindGroupOperation.Format(uint32(v)) }

// The values of GroupOperation.
const (
	GroupOperationReduce                      GroupOperation = 0
	GroupOperationInclusiveScan               GroupOperation = 1
	GroupOperationExclusiveScan               GroupOperation = 2
	GroupOperationClusteredReduce             GroupOperation = 3
	GroupOperationPartitionedReduceEXT        GroupOperation = 6
	GroupOperationPartitionedInclusiveScanEXT GroupOperation = 7
	GroupOperationPartitionedExclusiveScanEXT GroupOperation = 8
)

// Capability is the SPIR-V enumeration of that name.
type Capability uint32

// Kind returns KindCapability.
func (Capability) Kind() Kind { return KindCapability }

func (v Capability) String() string { return KindCapability.Format(uint32(v)) }

// The values of Capability.
const (
	CapabilityMatrix                                      Capability = 0
	CapabilityShader                                      Capability = 1
	CapabilityGeometry                                    Capability = 2
	CapabilityTessellation                                Capability = 3
	CapabilityAddresses                                   Capability = 4
	CapabilityLinkage                                     Capability = 5
	CapabilityKernel                                      Capability = 6
	CapabilityVector16                                    Capability = 7
	CapabilityFloat16Buffer                               Capability = 8
	CapabilityFloat16                                     Capability = 9
	CapabilityFloat64                                     Capability = 10
	CapabilityInt64                                       Capability = 11
	CapabilityInt64Atomics                                Capability = 12
	CapabilityImageBasic                                  Capability = 13
	CapabilityImageReadWrite                              Capability = 14
	CapabilityImageMipmap                                 Capability = 15
	CapabilityPipes                                       Capability = 17
	CapabilityGroups                                      Capability = 18
	CapabilityDeviceEnqueue                               Capability = 19
	CapabilityLiteralSampler                              Capability = 20
	CapabilityAtomicStorage                               Capability = 21
	CapabilityInt16                                       Capability = 22
	CapabilityTessellationPointSize                       Capability = 23
	CapabilityGeometryPointSize                           Capability = 24
	CapabilityImageGatherExtended                         Capability = 25
	CapabilityStorageImageMultisample                     Capability = 27
	CapabilityUniformBufferArrayDynamicIndexing           Capability = 28
	CapabilitySampledImageArrayDynamicIndexing            Capability = 29
	CapabilityStorageBufferArrayDynamicIndexing           Capability = 30
	CapabilityStorageImageArrayDynamicIndexing            Capability = 31
	CapabilityClipDistance                                Capability = 32
	CapabilityCullDistance                                Capability = 33
	CapabilityImageCubeArray                              Capability = 34
	CapabilitySampleRateShading                           Capability = 35
	CapabilityImageRect                                   Capability = 36
	CapabilitySampledRect                                 Capability = 37
	CapabilityGenericPointer                              Capability = 38
	CapabilityInt8                                        Capability = 39
	CapabilityInputAttachment                             Capability = 40
	CapabilitySparseResidency                             Capability = 41
	CapabilityMinLod                                      Capability = 42
	CapabilitySampled1D                                   Capability = 43
	CapabilityImage1D                                     Capability = 44
	CapabilitySampledCubeArray                            Capability = 45
	CapabilitySampledBuffer                               Capability = 46
	CapabilityImageBuffer                                 Capability = 47
	CapabilityImageMSArray                                Capability = 48
	CapabilityStorageImageExtendedFormats                 Capability = 49
	CapabilityImageQuery                                  Capability = 50
	CapabilityDerivativeControl                           Capability = 51
	CapabilityInterpolationFunction                       Capability = 52
	CapabilityTransformFeedback                           Capability = 53
	CapabilityGeometryStreams                             Capability = 54
	CapabilityStorageImageReadWithoutFormat               Capability = 55
	CapabilityStorageImageWriteWithoutFormat              Capability = 56
	CapabilityMultiViewport                               Capability = 57
	CapabilitySubgroupDispatch                            Capability = 58
	CapabilityNamedBarrier                                Capability = 59
	CapabilityPipeStorage                                 Capability = 60
	CapabilityGroupNonUniform                             Capability = 61
	CapabilityGroupNonUniformVote                         Capability = 62
	CapabilityGroupNonUniformArithmetic                   Capability = 63
	CapabilityGroupNonUniformBallot                       Capability = 64
	CapabilityGroupNonUniformShuffle                      Capability = 65
	CapabilityGroupNonUniformShuffleRelative              Capability = 66
	CapabilityGroupNonUniformClustered                    Capability = 67
	CapabilityGroupNonUniformQuad                         Capability = 68
	CapabilityShaderLayer                                 Capability = 69
	CapabilityShaderViewportIndex                         Capability = 70
	CapabilityUniformDecoration                           Capability = 71
	CapabilityCoreBuiltinsARM                             Capability = 4165
	CapabilityTileImageColorReadAccessEXT                 Capability = 4166
	CapabilityTileImageDepthReadAccessEXT                 Capability = 4167
	CapabilityTileImageStencilReadAccessEXT               Capability = 4168
	CapabilityTensorsARM                                  Capability = 4174
	CapabilityStorageTensorArrayDynamicIndexingARM        Capability = 4175
	CapabilityStorageTensorArrayNonUniformIndexingARM     Capability = 4176
	CapabilityGraphARM                                    Capability = 4191
	CapabilityCooperativeMatrixLayoutsARM                 Capability = 4201
	CapabilityFloat8EXT                                   Capability = 4212
	CapabilityFloat8CooperativeMatrixEXT                  Capability = 4213
	CapabilityFragmentShadingRateKHR                      Capability = 4422
	CapabilitySubgroupBallotKHR                           Capability = 4423
	CapabilityDrawParameters                              Capability = 4427
	CapabilityWorkgroupMemoryExplicitLayoutKHR            Capability = 4428
	CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR  Capability = 4429
	CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR Capability = 4430
	CapabilitySubgroupVoteKHR                             Capability = 4431
	CapabilityStorageBuffer16BitAccess                    Capability = 4433
	CapabilityUniformAndStorageBuffer16BitAccess          Capability = 4434
	CapabilityStoragePushConstant16                       Capability = 4435
	CapabilityStorageInputOutput16                        Capability = 4436
	CapabilityDeviceGroup                                 Capability = 4437
	CapabilityMultiView                                   Capability = 4439
	CapabilityVariablePointersStorageBuffer               Capability = 4441
	CapabilityVariablePointers                            Capability = 4442
	CapabilityAtomicStorageOps                            Capability = 4445
	CapabilitySampleMaskPostDepthCoverage                 Capability = 4447
	CapabilityStorageBuffer8BitAccess                     Capability = 4448
	CapabilityUniformAndStorageBuffer8BitAccess           Capability = 4449
	CapabilityStoragePushConstant8                        Capability = 4450
	CapabilityDenormPreserve                              Capability = 4464
	CapabilityDenormFlushToZero                           Capability = 4465
	CapabilitySignedZeroInfNanPreserve                    Capability = 4466
	CapabilityRoundingModeRTE                             Capability = 4467
	CapabilityRoundingModeRTZ                             Capability = 4468
	CapabilityRayQueryProvisionalKHR                      Capability = 4471
	CapabilityRayQueryKHR                                 Capability = 4472
	CapabilityUntypedPointersKHR                          Capability = 4473
	CapabilityRayTraversalPrimitiveCullingKHR             Capability = 4478
	CapabilityRayTracingKHR                               Capability = 4479
	CapabilityTextureSampleWeightedQCOM                   Capability = 4484
	CapabilityTextureBoxFilterQCOM                        Capability = 4485
	CapabilityTextureBlockMatchQCOM                       Capability = 4486
	CapabilityTileShadingQCOM                             Capability = 4495
	CapabilityCooperativeMatrixConversionQCOM             Capability = 4496
	CapabilityTextureBlockMatch2QCOM                      Capability = 4498
	CapabilityFloat16ImageAMD                             Capability = 5008
	CapabilityImageGatherBiasLodAMD                       Capability = 5009
	CapabilityFragmentMaskAMD                             Capability = 5010
	CapabilityStencilExportEXT                            Capability = 5013
	CapabilityImageReadWriteLodAMD                        Capability = 5015
	CapabilityInt64ImageEXT                               Capability = 5016
	CapabilityShaderClockKHR                              Capability = 5055
	CapabilityShaderEnqueueAMDX                           Capability = 5067
	CapabilityQuadControlKHR                              Capability = 5087
	CapabilityInt4TypeINTEL                               Capability = 5112
	CapabilityInt4CooperativeMatrixINTEL                  Capability = 5114
	CapabilityBFloat16TypeKHR                             Capability = 5116
	CapabilityBFloat16DotProductKHR                       Capability = 5117
	CapabilityBFloat16CooperativeMatrixKHR                Capability = 5118
	CapabilityAbortKHR                                    Capability = 5120
	CapabilityDescriptorHeapEXT                           Capability = 5128
	CapabilityConstantDataKHR                             Capability = 5146
	CapabilityPoisonFreezeKHR                             Capability = 5156
	CapabilitySampleMaskOverrideCoverageNV                Capability = 5249
	CapabilityGeometryShaderPassthroughNV                 Capability = 5251
	CapabilityShaderViewportIndexLayerEXT                 Capability = 5254
	CapabilityShaderViewportMaskNV                        Capability = 5255
	CapabilityShaderStereoViewNV                          Capability = 5259
	CapabilityPerViewAttributesNV                         Capability = 5260
	CapabilityFragmentFullyCoveredEXT                     Capability = 5265
	CapabilityMeshShadingNV                               Capability = 5266
	CapabilityImageFootprintNV                            Capability = 5282
	CapabilityMeshShadingEXT                              Capability = 5283
	CapabilityFragmentBarycentricKHR                      Capability = 5284
	CapabilityComputeDerivativeGroupQuadsKHR              Capability = 5288
	CapabilityFragmentDensityEXT                          Capability = 5291
	CapabilityGroupNonUniformPartitionedEXT               Capability = 5297
	CapabilityShaderNonUniform                            Capability = 5301
	CapabilityRuntimeDescriptorArray                      Capability = 5302
	CapabilityInputAttachmentArrayDynamicIndexing         Capability = 5303
	CapabilityUniformTexelBufferArrayDynamicIndexing      Capability = 5304
	CapabilityStorageTexelBufferArrayDynamicIndexing      Capability = 5305
	CapabilityUniformBufferArrayNonUniformIndexing        Capability = 5306
	CapabilitySampledImageArrayNonUniformIndexing         Capability = 5307
	CapabilityStorageBufferArrayNonUniformIndexing        Capability = 5308
	CapabilityStorageImageArrayNonUniformIndexing         Capability = 5309
	CapabilityInputAttachmentArrayNonUniformIndexing      Capability = 5310
	CapabilityUniformTexelBufferArrayNonUniformIndexing   Capability = 5311
	CapabilityStorageTexelBufferArrayNonUniformIndexing   Capability = 5312
	CapabilityRayTracingPositionFetchKHR                  Capability = 5336
	CapabilityRayTracingNV                                Capability = 5340
	CapabilityRayTracingMotionBlurNV                      Capability = 5341
	CapabilityVulkanMemoryModel                           Capability = 5345
	CapabilityVulkanMemoryModelDeviceScope                Capability = 5346
	CapabilityPhysicalStorageBufferAddresses              Capability = 5347
	CapabilityComputeDerivativeGroupLinearKHR             Capability = 5350
	CapabilityRayTracingProvisionalKHR                    Capability = 5353
	CapabilityCooperativeMatrixNV                         Capability = 5357
	CapabilityFragmentShaderSampleInterlockEXT            Capability = 5363
	CapabilityFragmentShaderShadingRateInterlockEXT       Capability = 5372
	CapabilityShaderSMBuiltinsNV                          Capability = 5373
	CapabilityFragmentShaderPixelInterlockEXT             Capability = 5378
	CapabilityDemoteToHelperInvocation                    Capability = 5379
	CapabilityDisplacementMicromapNV                      Capability = 5380
	CapabilityRayTracingOpacityMicromapEXT                Capability = 5381
	CapabilityShaderInvocationReorderNV                   Capability = 5383
	CapabilityShaderInvocationReorderEXT                  Capability = 5388
	CapabilityBindlessTextureNV                           Capability = 5390
	CapabilityRayQueryPositionFetchKHR                    Capability = 5391
	CapabilityCooperativeVectorNV                         Capability = 5394
	CapabilityAtomicFloat16VectorNV                       Capability = 5404
	CapabilityRayTracingDisplacementMicromapNV            Capability = 5409
	CapabilityRawAccessChainsNV                           Capability = 5414
	CapabilityRayTracingSpheresGeometryNV                 Capability = 5418
	CapabilityRayTracingLinearSweptSpheresGeometryNV      Capability = 5419
	CapabilityPushConstantBanksNV                         Capability = 5423
	CapabilityLongVectorEXT                               Capability = 5425
	CapabilityShader64BitIndexingEXT                      Capability = 5426
	CapabilityCooperativeMatrixReductionsNV               Capability = 5430
	CapabilityCooperativeMatrixConversionsNV              Capability = 5431
	CapabilityCooperativeMatrixPerElementOperationsNV     Capability = 5432
	CapabilityCooperativeMatrixTensorAddressingNV         Capability = 5433
	CapabilityCooperativeMatrixBlockLoadsNV               Capability = 5434
	CapabilityCooperativeVectorTrainingNV                 Capability = 5435
	CapabilityRayTracingClusterAccelerationStructureNV    Capability = 5437
	CapabilityTensorAddressingNV                          Capability = 5439
	CapabilitySubgroupShuffleINTEL                        Capability = 5568
	CapabilitySubgroupBufferBlockIOINTEL                  Capability = 5569
	CapabilitySubgroupImageBlockIOINTEL                   Capability = 5570
	CapabilitySubgroupImageMediaBlockIOINTEL              Capability = 5579
	CapabilityRoundToInfinityINTEL                        Capability = 5582
	CapabilityFloatingPointModeINTEL                      Capability = 5583
	CapabilityIntegerFunctions2INTEL                      Capability = 5584
	CapabilityFunctionPointersINTEL                       Capability = 5603
	CapabilityIndirectReferencesINTEL                     Capability = 5604
	CapabilityAsmINTEL                                    Capability = 5606
	CapabilityAtomicFloat32MinMaxEXT                      Capability = 5612
	CapabilityAtomicFloat64MinMaxEXT                      Capability = 5613
	CapabilityAtomicFloat16MinMaxEXT                      Capability = 5616
	CapabilityVectorComputeINTEL                          Capability = 5617
	CapabilityVectorAnyINTEL                              Capability = 5619
	CapabilityExpectAssumeKHR                             Capability = 5629
	CapabilitySubgroupAvcMotionEstimationINTEL            Capability = 5696
	CapabilitySubgroupAvcMotionEstimationIntraINTEL       Capability = 5697
	CapabilitySubgroupAvcMotionEstimationChromaINTEL      Capability = 5698
	CapabilityVariableLengthArrayINTEL                    Capability = 5817
	CapabilityFunctionFloatControlINTEL                   Capability = 5821
	CapabilityFPGAMemoryAttributesALTERA                  Capability = 5824
	CapabilityFPFastMathModeINTEL                         Capability = 5837
	CapabilityArbitraryPrecisionIntegersALTERA            Capability = 5844
	CapabilityArbitraryPrecisionFloatingPointALTERA       Capability = 5845
	CapabilityUnstructuredLoopControlsINTEL               Capability = 5886
	CapabilityFPGALoopControlsALTERA                      Capability = 5888
	CapabilityKernelAttributesINTEL                       Capability = 5892
	CapabilityFPGAKernelAttributesINTEL                   Capability = 5897
	CapabilityFPGAMemoryAccessesALTERA                    Capability = 5898
	CapabilityFPGAClusterAttributesALTERA                 Capability = 5904
	CapabilityLoopFuseALTERA                              Capability = 5906
	CapabilityFPGADSPControlALTERA                        Capability = 5908
	CapabilityMemoryAccessAliasingINTEL                   Capability = 5910
	CapabilityFPGAInvocationPipeliningAttributesALTERA    Capability = 5916
	CapabilityFPGABufferLocationALTERA                    Capability = 5920
	CapabilityArbitraryPrecisionFixedPointALTERA          Capability = 5922
	CapabilityUSMStorageClassesALTERA                     Capability = 5935
	CapabilityRuntimeAlignedAttributeALTERA               Capability = 5939
	CapabilityIOPipesALTERA                               Capability = 5943
	CapabilityBlockingPipesALTERA                         Capability = 5945
	CapabilityFPGARegALTERA                               Capability = 5948
	CapabilityDotProductInputAll                          Capability = 6016
	CapabilityDotProductInput4x8Bit                       Capability = 6017
	CapabilityDotProductInput4x8BitPacked                 Capability = 6018
	CapabilityDotProduct                                  Capability = 6019
	CapabilityRayCullMaskKHR                              Capability = 6020
	CapabilityCooperativeMatrixKHR                        Capability = 6022
	CapabilityReplicatedCompositesEXT                     Capability = 6024
	CapabilityBitInstructions                             Capability = 6025
	CapabilityGroupNonUniformRotateKHR                    Capability = 6026
	CapabilityFloatControls2                              Capability = 6029
	CapabilityFMAKHR                                      Capability = 6030
	CapabilityAtomicFloat32AddEXT                         Capability = 6033
	CapabilityAtomicFloat64AddEXT                         Capability = 6034
	CapabilityLongCompositesINTEL                         Capability = 6089
	CapabilityOptNoneEXT                                  Capability = 6094
	CapabilityAtomicFloat16AddEXT                         Capability = 6095
	CapabilityDebugInfoModuleINTEL                        Capability = 6114
	CapabilityBFloat16ConversionINTEL                     Capability = 6115
	CapabilitySplitBarrierINTEL                           Capability = 6141
	CapabilityArithmeticFenceEXT                          Capability = 6144
	CapabilityFPGAClusterAttributesV2ALTERA               Capability = 6150
	CapabilityFPGAKernelAttributesv2INTEL                 Capability = 6161
	CapabilityTaskSequenceALTERA                          Capability = 6162
	CapabilityFPMaxErrorINTEL                             Capability = 6169
	CapabilityFPGALatencyControlALTERA                    Capability = 6171
	CapabilityFPGAArgumentInterfacesALTERA                Capability = 6174
	CapabilityGlobalVariableHostAccessINTEL               Capability = 6187
	CapabilityGlobalVariableFPGADecorationsALTERA         Capability = 6189
	CapabilitySubgroupBufferPrefetchINTEL                 Capability = 6220
	CapabilitySubgroup2DBlockIOINTEL                      Capability = 6228
	CapabilitySubgroup2DBlockTransformINTEL               Capability = 6229
	CapabilitySubgroup2DBlockTransposeINTEL               Capability = 6230
	CapabilitySubgroupMatrixMultiplyAccumulateINTEL       Capability = 6236
	CapabilityTernaryBitwiseFunctionINTEL                 Capability = 6241
	CapabilityUntypedVariableLengthArrayINTEL             Capability = 6243
	CapabilitySpecConditionalINTEL                        Capability = 6245
	CapabilityFunctionVariantsINTEL                       Capability = 6246
	CapabilityGroupUniformArithmeticKHR                   Capability = 6400
	CapabilityTensorFloat32RoundingINTEL                  Capability = 6425
	CapabilityMaskedGatherScatterINTEL                    Capability = 6427
	CapabilityCacheControlsINTEL                          Capability = 6441
	CapabilityRegisterLimitsINTEL                         Capability = 6460
	CapabilityBindlessImagesINTEL                         Capability = 6528
	CapabilityDotProductFloat16AccFloat32VALVE            Capability = 6912
	CapabilityDotProductFloat16AccFloat16VALVE            Capability = 6913
	CapabilityDotProductBFloat16AccVALVE                  Capability = 6914
	CapabilityDotProductFloat8AccFloat32VALVE             Capability = 6915
)
