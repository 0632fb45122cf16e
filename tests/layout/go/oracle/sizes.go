//go:build go1.22

package main

import "go/types"

func sizesFor(goarch string) types.Sizes { return types.SizesFor("gc", goarch) }
