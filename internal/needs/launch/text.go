package launch

import (
	"regexp"
	"strings"
)

// text is a string of which perhaps only the start is known. The zero text may be anything.
type text struct {
	start string
	whole bool
}

func exactly(s string) text { return text{s, true} }

func (t text) is(s string) bool { return t.whole && t.start == s }

func (t text) value() Value {
	if !t.whole {
		return Value{}
	}
	return Value{t.start, true}
}

// from returns the text without its first n bytes, which must be known.
func (t text) from(n int) text { return text{t.start[n:], t.whole} }

// placeholder matches what a later tool replaces: ${X} and $X, {{ x }}, #{X}#, <x> and __X__.
var placeholder = regexp.MustCompile(`\$[{A-Za-z_]|\{\{|#\{|<[A-Za-z][^<>]*>|__[A-Z][A-Z0-9_]*__`)

// written returns a string of a manifest, which is known up to its first placeholder.
func written(s string) text {
	if at := placeholder.FindStringIndex(s); at != nil {
		return text{start: s[:at[0]]}
	}
	return exactly(s)
}

// expand replaces $(NAME) and $$ as the kubelet does, and gives up beyond a length, since each
// variable can double the one before it. The kubelet leaves a reference to an absent variable as
// it is. Here that is unknown, because it is meant for a tool or a webhook to fill in.
func (e environment) expand(s string, limit int) text {
	source := written(s)
	var out strings.Builder
	for rest := source.start; ; {
		before, after, found := strings.Cut(rest, "$")
		out.WriteString(before)
		if !found || out.Len() > limit {
			return text{out.String(), source.whole && out.Len() <= limit}
		}
		if !strings.HasPrefix(after, "(") {
			out.WriteByte('$')
			rest = strings.TrimPrefix(after, "$")
			continue
		}
		name, tail, closed := strings.Cut(after[1:], ")")
		v := e.lookup(name)
		if !closed || !v.present {
			return text{start: out.String()}
		}
		if out.WriteString(v.start); !v.whole {
			return text{start: out.String()}
		}
		rest = tail
	}
}
