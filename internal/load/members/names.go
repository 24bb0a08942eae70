package members

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// Cluster is what decides how a file's names are read.
type Cluster struct {
	// Known are the subjects that bindings or logs name.
	Known []rbac.Subject
	// UserPrefix and GroupPrefix are what the API server puts before the identity provider's names.
	UserPrefix, GroupPrefix string
}

// names are the cluster's names of users, or of groups.
type names struct {
	kind   rbac.SubjectKind
	prefix string
	known  map[string]bool
	folded map[string][]string
	// prefixes has, for each end of a known name, what comes before it.
	prefixes map[string]string
}

func newNames(kind rbac.SubjectKind, prefix string, known []rbac.Subject) *names {
	n := &names{kind: kind, prefix: prefix, known: map[string]bool{}, folded: map[string][]string{}, prefixes: map[string]string{}}
	for _, subject := range known {
		name := subject.Name
		if subject.Kind != kind || n.known[name] {
			continue
		}
		n.known[name], n.folded[strings.ToLower(name)] = true, append(n.folded[strings.ToLower(name)], name)
		for i := range name {
			if strings.IndexByte(":#/", name[i]) >= 0 && subject.IsPeople() {
				n.prefixes[name[i+1:]] = cmp.Or(n.prefixes[name[i+1:]], name[:i+1])
			}
		}
	}
	return n
}

// spell returns the cluster's name for a name in a file. It is a guess if the cluster writes it differently.
func (n *names) spell(written string) (name string, isGuess bool) {
	if !n.known[n.prefixed(written)] {
		written = strings.TrimPrefix(written, string(n.kind)+":")
	}
	if name = n.prefixed(written); n.known[name] {
		return name, false
	}
	others := []string{name}
	// Keycloak exports a group's path, and may put only the last part in a token.
	if n.kind == rbac.KindGroup && strings.HasPrefix(written, "/") {
		others = append(others, n.prefixed(written[strings.LastIndexByte(written, '/')+1:]))
	}
	for _, other := range others {
		if same := n.folded[strings.ToLower(other)]; len(same) == 1 {
			return same[0], true
		}
	}
	return name, false
}

func (n *names) prefixed(name string) string {
	if strings.HasPrefix(name, n.prefix) {
		return name
	}
	return n.prefix + name
}

func (n *names) knows(written string) bool {
	name, _ := n.spell(written)
	return n.known[name]
}

// recognises also accepts a name that the cluster has with a prefix.
func (n *names) recognises(written string) bool { return n.knows(written) || n.prefixes[written] != "" }

// trimmed drops the spaces and invisible characters that copying and fixed-width exports leave around a name.
func trimmed(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Cf) })
}

// in returns the names in a cell. A name may itself hold a comma or a space, so those separate only on some sign of it.
func (n *names) in(c cell) []string {
	if c.text == "" {
		return nil
	}
	if !strings.ContainsAny(c.text, ";|\n, [") || n.recognises(c.text) {
		return []string{c.text}
	}
	text := c.text
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		text = text[1 : len(text)-1]
	}
	for _, separators := range []string{";|\n", ",", " "} {
		parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
		parts = slices.DeleteFunc(lists.Map(parts, func(part string) string { return strings.Trim(trimmed(part), "\"'") }), func(part string) bool { return part == "" })
		all := func(is func(string) bool) bool { return len(lists.Filter(parts, is)) == len(parts) }
		isList := all(func(part string) bool { return strings.Contains(part, "@") || n.recognises(part) })
		if separators != " " {
			// The parts of a directory name are like CN=devs.
			isList = (c.isList || slices.ContainsFunc(parts, n.recognises) || isList) && (separators != "," || !strings.Contains(text, "="))
		}
		if isList && (len(parts) != 1 || separators == " " || strings.ContainsAny(text, separators)) {
			return n.splitAtCommas(parts, separators)
		}
	}
	return []string{strings.Trim(text, "\"'")}
}

// splitAtCommas reads a list that mixes commas with another separator.
func (n *names) splitAtCommas(parts []string, splitAt string) []string {
	if !strings.Contains(splitAt, ";") {
		return parts
	}
	return slices.Concat(lists.Map(parts, func(part string) []string {
		if strings.Contains(part, ",") && !strings.ContainsAny(part, splitAt+"[") {
			return n.in(cell{text: part})
		}
		return []string{part}
	})...)
}

// guessIn also splits a list at spaces if the cluster has only some of the words. That may be wrong, as for "Domain admins".
func (n *names) guessIn(c cell) (found []string, atSpaces bool) {
	found = n.in(c)
	if c.isList && len(found) == 1 && !strings.ContainsAny(c.text, ";|\n,") && !n.recognises(found[0]) {
		if parts := strings.Fields(found[0]); slices.ContainsFunc(parts, n.recognises) {
			return parts, true
		}
	}
	return found, false
}
