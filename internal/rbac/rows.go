package rbac

import (
	"encoding/binary"
	"slices"
	"strings"
)

// Row is some verbs on one resource or URL in one scope. It is how permissions are shown to people.
type Row struct {
	// Target has no verb and no name.
	Target Permission
	Verbs  []string
	// Names are as in resourceNames, and nil for every name.
	Names []string
	// Note is what keeps these verbs apart from others on the same target.
	Note string
	// Members are the indexes of the permissions that the row represents.
	Members []int
}

// Fold returns few rows that represent exactly the permissions, in their order. Permissions with
// different notes get different rows. note may be nil.
func Fold(permissions []Permission, note func(i int) string) []Row {
	return JoinNames(FoldVerbs(permissions, note))
}

// FoldVerbs is the first half of Fold: no row has more than one name.
func FoldVerbs(permissions []Permission, note func(i int) string) []Row {
	type key struct {
		object Permission
		note   string
	}
	var rows []Row
	rowOf := map[key]int{}
	for i, p := range permissions {
		k := key{object: p.WithVerb("")}
		if note != nil {
			k.note = note(i)
		}
		index, known := rowOf[k]
		if !known {
			index, rowOf[k] = len(rows), len(rows)
			rows = append(rows, emptyRow(k.object, k.note))
		}
		row := &rows[index]
		row.Members = append(row.Members, i)
		if !slices.Contains(row.Verbs, p.Verb) {
			row.Verbs = append(row.Verbs, p.Verb)
		}
	}
	return rows
}

func emptyRow(object Permission, note string) Row {
	row := Row{Target: object, Note: note}
	if object.Name != "" {
		row.Target.Name, row.Names = "", []string{object.PlainName()}
	}
	return row
}

// JoinNames is the second half of Fold: it joins the rows that differ only in their names.
func JoinNames(rows []Row) []Row {
	type key struct {
		target      Permission
		verbs, note string
		named       bool
	}
	var joined []Row
	rowOf := map[key]int{}
	for _, row := range rows {
		k := key{row.Target, strings.Join(row.Verbs, "\x00"), row.Note, row.Names != nil}
		index, known := rowOf[k]
		if !known {
			rowOf[k] = len(joined)
			row.Names, row.Members = slices.Clip(row.Names), slices.Clip(row.Members)
			joined = append(joined, row)
			continue
		}
		joined[index].Names = append(joined[index].Names, row.Names...)
		joined[index].Members = append(joined[index].Members, row.Members...)
	}
	return joined
}

// Key is the same for equal lists, and differs for others.
func Key(permissions []Permission) string {
	var key []byte
	for _, p := range permissions {
		key = appendKey(key, p.Verb, p.Group, p.Resource, p.Scope.String(), p.Name, p.URL)
	}
	return string(key)
}

func appendKey(key []byte, fields ...string) []byte {
	for _, field := range fields {
		key = append(binary.AppendUvarint(key, uint64(len(field))), field...)
	}
	return key
}
