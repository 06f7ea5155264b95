"""Compares whole models with ncnn and llama.cpp, on one Vulkan device."""
