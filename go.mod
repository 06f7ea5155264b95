module github.com/spvgen/spvgen

go 1.26
