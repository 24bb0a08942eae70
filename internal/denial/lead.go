package denial

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// lead is the text before a message's opening, without its escapings. Of the line breaks, it keeps the folds.
type lead string

// lead starts no earlier than the last message ended, which keeps the work linear.
func (s *scanner) lead(escapings string) lead {
	c := cursor{text: s.window[:s.at], at: max(s.taken, s.at-longestLead), escapings: escapings}
	text := make([]byte, 0, s.at-c.at)
	for r := c.next(); r != end; r = c.next() {
		if r == fold {
			text = append(text, "\n "...)
		} else if r != wrap {
			text = utf8.AppendRune(text, r)
		}
	}
	return lead(text)
}

// escapedQuotes are how a quote ends in each escaping.
var escapedQuotes = []struct {
	ending   string
	escaping rune
}{{`""`, doubledQuotes}, {`\"`, backslashes}, {`\u0022`, backslashes}, {"&quot;", entities}, {"&#34;", entities}}

// leadOfUnknownEscaping is for a message whose opening has no quote after it. The quote that closes the name
// of the object shows the escapings.
func (s *scanner) leadOfUnknownEscaping() lead {
	for escapings := ""; ; {
		whole, known := s.lead(escapings), len(escapings)
		object, _ := whole.without("forbidden:")
		object, _ = object.without("is")
		for _, quote := range escapedQuotes {
			if _, found := object.without(quote.ending); found {
				escapings += string(quote.escaping)
			}
		}
		if len(escapings) == known || known >= mostEscapings {
			return whole
		}
	}
}

// without cuts the words off the end, however they are spaced.
func (l lead) without(words string) (lead, bool) {
	rest := string(l)
	for i := len(words) - 1; i >= 0; i-- {
		rest = strings.TrimRightFunc(rest, isSpace)
		if words[i] == ' ' {
			continue
		}
		if !strings.HasSuffix(rest, words[i:i+1]) {
			return l, false
		}
		rest = rest[:len(rest)-1]
	}
	return lead(strings.TrimRightFunc(rest, isSpace)), true
}

// withoutName cuts a quoted name off the end, if there is one.
func (l lead) withoutName() (rest lead, name string) {
	if last, _ := utf8.DecodeLastRuneInString(string(l)); !strings.ContainsRune(`"'”“’»`, last) {
		return l, ""
	}
	text := []byte(l)
	for start := len(text) - 2; start > 0; start-- {
		if r, _ := utf8.DecodeRune(text[start:]); closingQuotes[r] == "" || text[start-1] == '\\' {
			continue
		}
		c := cursor{text: text, at: start}
		if quoted, ok := c.quoted(); ok && c.peek() == end {
			return l[:start], quoted
		}
	}
	return l, ""
}

// object reads `pods "web" is forbidden:` from the end, for a known resource. The name may be missing.
func (l lead) object(resource string) (name string, found bool) {
	if l, found = l.without("is forbidden:"); !found {
		return "", false
	}
	rest, name := l.withoutName()
	if _, found = rest.without(resource); found {
		return name, true
	}
	// A shell may have removed the quotes.
	space := strings.LastIndexByte(string(l), ' ')
	if _, found = l[:space+1].without(resource); !found {
		return "", false
	}
	return unwrapped(string(l[space+1:])), true
}

// endsWithObject reports whether the text ends as `pods "web" is` or `pods is` does. A resource is a plural,
// which tells it from the "access" or "address" of another program's message.
func (l lead) endsWithObject() (found, named bool) {
	l, found = l.without("is")
	l, name := l.withoutName()
	text := strings.TrimRightFunc(strings.ReplaceAll(string(l), "\n ", ""), isSpace)
	resource := text[len(strings.TrimRightFunc(text, inName)):]
	isPlural := strings.HasSuffix(resource, "s") && !strings.HasSuffix(resource, "ss") || strings.Contains(resource, "s.")
	return found && isPlural, name != ""
}

// namespaceHints are how clients say where a role or binding is. Each has the groups namespace and name.
var namespaceHints = []*regexp.Regexp{
	// Flux, Helm and Argo CD: "Role/shop/web", "Role shop/web", "shop/web rbac.authorization.k8s.io/v1".
	regexp.MustCompile(`\bRole(?:Binding)?[/ ]"?(?P<namespace>[a-z0-9-]+)/(?P<name>[^\s",]+)`),
	regexp.MustCompile(`\b(?P<namespace>[a-z0-9-]+)/(?P<name>[^\s",/]+) rbac\.authorization\.k8s\.io/v1`),
	// kubectl apply.
	regexp.MustCompile(`Name: "(?P<name>[^"]+)", Namespace: "(?P<namespace>[a-z0-9-]+)"`),
	// The URL, in Java's and Terraform's errors.
	regexp.MustCompile(`/namespaces/(?P<namespace>[a-z0-9-]+)/role(?:binding)?s(?:/(?P<name>[^\s?"]+))?`),
}

// namespaceOf returns the namespace that the client gives for the role or binding of that name, or "".
func (l lead) namespaceOf(name string) string {
	namespace, latest := "", -1
	for _, hint := range namespaceHints {
		for _, match := range hint.FindAllStringSubmatchIndex(string(l), -1) {
			group := func(name string) string { return string(hint.ExpandString(nil, "$"+name, string(l), match)) }
			if named := strings.TrimRight(group("name"), ".:"); (named == name || named == "") && match[0] > latest {
				namespace, latest = group("namespace"), match[0]
			}
		}
	}
	return namespace
}
