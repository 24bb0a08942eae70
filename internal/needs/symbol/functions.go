package symbol

import (
	"path"
	"strconv"
	"strings"
)

// function computes one result from its arguments. A text is a list of one. ok is false for
// arguments of the wrong shape.
type function struct {
	// arity is how many arguments it takes. A list counts as one.
	arity int
	apply func(arguments [][]string) (result []string, ok bool)
}

// The names of some operators, which are computed as functions are.
const (
	Concatenate = "+"
	Length      = "len"
	// Override takes a text, a fallback and a separator. It is the fallback where the text is empty,
	// and otherwise the text, split if there is a separator.
	Override = "override"
)

// FunctionName names a result of a function. The first result goes by the function's own name.
func FunctionName(name string, result int) string {
	if result == 0 {
		return name
	}
	return name + "#" + strconv.Itoa(result)
}

// Computes reports whether Call knows the function with that many arguments.
func Computes(name string, arguments int) bool {
	f, known := functions[name]
	return known && f.arity == arguments
}

var functions = map[string]function{
	Concatenate:         text2(func(a, b string) string { return a + b }),
	Length:              {1, func(a [][]string) ([]string, bool) { return []string{strconv.Itoa(len(a[0]))}, true }},
	Override:            {3, override},
	"strings.ToLower":   text1(strings.ToLower),
	"strings.ToUpper":   text1(strings.ToUpper),
	"strings.TrimSpace": text1(strings.TrimSpace),
	"strings.Clone":     text1(strings.Clone),
	"bytes.TrimSpace":   text1(strings.TrimSpace),
	"k8s.io/apimachinery/pkg/fields.EscapeValue": text1(strings.NewReplacer(`\`, `\\`, `,`, `\,`, `=`, `\=`).Replace),
	"path.Base":           text1(path.Base),
	"path.Dir":            text1(path.Dir),
	"path/filepath.Base":  text1(path.Base),
	"path/filepath.Dir":   text1(path.Dir),
	"strings.Trim":        text2(strings.Trim),
	"strings.TrimLeft":    text2(strings.TrimLeft),
	"strings.TrimRight":   text2(strings.TrimRight),
	"strings.TrimPrefix":  text2(strings.TrimPrefix),
	"strings.TrimSuffix":  text2(strings.TrimSuffix),
	"strings.CutPrefix":   text2(strings.TrimPrefix),
	"strings.CutSuffix":   text2(strings.TrimSuffix),
	"strings.CutPrefix#1": test(strings.HasPrefix),
	"strings.CutSuffix#1": test(strings.HasSuffix),
	"strings.HasPrefix":   test(strings.HasPrefix),
	"strings.HasSuffix":   test(strings.HasSuffix),
	"strings.Contains":    test(strings.Contains),
	"strings.EqualFold":   test(strings.EqualFold),
	"strings.Cut":         text2(func(s, separator string) string { before, _, _ := strings.Cut(s, separator); return before }),
	"strings.Cut#1":       text2(func(s, separator string) string { _, after, _ := strings.Cut(s, separator); return after }),
	"strings.Cut#2":       test(strings.Contains),
	"strings.ReplaceAll":  texts(3, func(a []string) []string { return []string{strings.ReplaceAll(a[0], a[1], a[2])} }),
	"strings.Fields":      texts(1, func(a []string) []string { return strings.Fields(a[0]) }),
	"strings.Split":       texts(2, func(a []string) []string { return strings.Split(a[0], a[1]) }),
	"strings.SplitN": texts(3, func(a []string) []string {
		n, _ := strconv.Atoi(a[2])
		return strings.SplitN(a[0], a[1], n)
	}),
	"strconv.ParseBool": text1(func(s string) string {
		on, _ := strconv.ParseBool(s)
		return strconv.FormatBool(on)
	}),
	"strings.Join":       {2, func(a [][]string) ([]string, bool) { return []string{strings.Join(a[0], strings.Join(a[1], ""))}, true }},
	"path.Join":          {1, joinPath},
	"path/filepath.Join": {1, joinPath},

	"k8s.io/client-go/tools/cache.SplitMetaNamespaceKey":   keyPart(0),
	"k8s.io/client-go/tools/cache.SplitMetaNamespaceKey#1": keyPart(1),
}

func override(arguments [][]string) ([]string, bool) {
	text, separator := strings.Join(arguments[0], ""), strings.Join(arguments[2], "")
	switch {
	case text == "":
		return arguments[1], true
	case separator == "":
		return []string{text}, true
	default:
		return strings.Split(text, separator), true
	}
}

func joinPath(arguments [][]string) ([]string, bool) {
	return []string{path.Join(arguments[0]...)}, true
}

// keyPart reads "namespace/name" or "name".
func keyPart(index int) function {
	return text1(func(key string) string {
		switch parts := strings.Split(key, "/"); len(parts) {
		case 1:
			return []string{"", key}[index]
		case 2:
			return parts[index]
		default:
			return ""
		}
	})
}

func texts(arity int, f func([]string) []string) function {
	return function{arity, func(arguments [][]string) ([]string, bool) {
		plain := make([]string, arity)
		for i, argument := range arguments {
			if len(argument) != 1 {
				return nil, false
			}
			plain[i] = argument[0]
		}
		return f(plain), true
	}}
}

func text1(f func(string) string) function {
	return texts(1, func(a []string) []string { return []string{f(a[0])} })
}

func text2(f func(a, b string) string) function {
	return texts(2, func(a []string) []string { return []string{f(a[0], a[1])} })
}

func test(f func(a, b string) bool) function {
	return text2(func(a, b string) string { return strconv.FormatBool(f(a, b)) })
}
