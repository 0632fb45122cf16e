// Oracle prints the layout that go/types gives each package-level struct type of the packages
// that its arguments match, for $GOARCH. It checks declarations only, so it is also the peer that
// bench/layout-go times.
//
// A line is "NAME SIZE ALIGN FIELD=OFFSET+SIZE...", or "NAME generic".
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A listed is a package as go list describes it.
type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
	DepOnly         bool
}

var (
	fileSet = token.NewFileSet()
	checked = map[string]*types.Package{"unsafe": types.Unsafe}
	sizes   = sizesFor(build.Default.GOARCH)
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Import finds its package checked already, because go list puts dependencies first.
func (l *listed) Import(path string) (*types.Package, error) {
	if vendored, ok := l.ImportMap[path]; ok {
		path, _, _ = strings.Cut(vendored, " ") // a default.pgo adds " [program]"
	}
	return checked[path], nil
}

func (l *listed) check() *types.Package {
	var files []*ast.File
	for _, name := range l.GoFiles {
		path := filepath.Join(l.Dir, name)
		files = append(files, must(parser.ParseFile(fileSet, path, nil, parser.SkipObjectResolution)))
	}
	config := types.Config{Importer: l, Sizes: sizes, IgnoreFuncBodies: true}
	return must(config.Check(l.ImportPath, fileSet, files, nil))
}

func printStruct(out io.Writer, name *types.TypeName, record *types.Struct) {
	fmt.Fprintf(out, "%s.%s", name.Pkg().Path(), name.Name())
	if t, ok := name.Type().(interface {
		TypeParams() *types.TypeParamList
		TypeArgs() *types.TypeList
	}); ok && t.TypeParams().Len() > t.TypeArgs().Len() {
		fmt.Fprintln(out, " generic")
		return
	}
	fields := make([]*types.Var, record.NumFields())
	for i := range fields {
		fields[i] = record.Field(i)
	}
	fmt.Fprintf(out, " %d %d", sizes.Sizeof(name.Type()), sizes.Alignof(name.Type()))
	for i, offset := range sizes.Offsetsof(fields) {
		fmt.Fprintf(out, " %s=%d+%d", fields[i].Name(), offset, sizes.Sizeof(fields[i].Type()))
	}
	fmt.Fprintln(out)
}

func printStructs(out io.Writer, scope *types.Scope) {
	for _, id := range scope.Names() {
		if name, ok := scope.Lookup(id).(*types.TypeName); ok {
			if record, ok := name.Type().Underlying().(*types.Struct); ok {
				printStruct(out, name, record)
			}
		}
	}
}

func main() {
	const fields = "-json=ImportPath,Dir,GoFiles,ImportMap,DepOnly"
	list := exec.Command("go", append([]string{"list", "-deps", fields}, os.Args[1:]...)...)
	list.Stderr = os.Stderr
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()

	for decoder := json.NewDecoder(bytes.NewReader(must(list.Output()))); decoder.More(); {
		var l listed
		must(0, decoder.Decode(&l))
		l.ImportPath, _, _ = strings.Cut(l.ImportPath, " ")
		if checked[l.ImportPath] == nil {
			checked[l.ImportPath] = l.check()
		}
		if !l.DepOnly {
			printStructs(out, checked[l.ImportPath].Scope())
		}
	}
}
