//go:build !go1.22

package main

import "go/types"

// Before Go 1.22, go/types leaves out the padding that the compiler puts at the end of a struct.
type padded struct{ types.Sizes }

func sizesFor(goarch string) types.Sizes { return padded{types.SizesFor("gc", goarch)} }

func roundUp(n, align int64) int64 { return (n + align - 1) / align * align }

func (p padded) Offsetsof(fields []*types.Var) (offsets []int64) {
	var end int64
	for _, field := range fields {
		offset := roundUp(end, p.Alignof(field.Type()))
		offsets = append(offsets, offset)
		end = offset + p.Sizeof(field.Type())
	}
	return offsets
}

func (p padded) Sizeof(t types.Type) int64 {
	switch u := t.Underlying().(type) {
	case *types.Array:
		return u.Len() * p.Sizeof(u.Elem())
	case *types.Struct:
		var end, last int64
		for i := 0; i < u.NumFields(); i++ {
			last = p.Sizeof(u.Field(i).Type())
			end = roundUp(end, p.Alignof(u.Field(i).Type())) + last
		}
		if end > 0 && last == 0 {
			end++
		}
		return roundUp(end, p.Alignof(t))
	}
	return p.Sizes.Sizeof(t)
}
