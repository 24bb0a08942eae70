package members

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/diag/redact"
)

const expectedYAML = `write "groups: {GROUP: [USER, ...]}", "users: {USER: [GROUP, ...]}", or a list of records with those keys`

var (
	// listKeys hold the records in the answers of APIs.
	listKeys     = []string{"items", "value", "memberships", "resources"}
	nextPageKeys = []string{"odatanextlink", "nextpagetoken", "nexttoken", "membersodatanextlink"}
	// innerKeys hold a record's name one level down.
	innerKeys = []string{"profile", "metadata", "preferredMemberKey", "memberKey"}
	bareUser  = field{key: "user", title: "user"}
	bareGroup = field{key: "group", title: "group"}
)

func (f *File) readYAML(text []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return f.errorf(0, "%w", redact.Error(err))
		}
		if err := f.readDocument(document.Content[0]); err != nil {
			return err
		}
	}
}

func target(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func entries(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
			if !yield(target(n.Content[i]), target(n.Content[i+1])) {
				return
			}
		}
	}
}

func textOf(n *yaml.Node) string {
	if n.Tag == "!!null" {
		return ""
	}
	return trimmed(n.Value)
}

// scalars returns a record's own fields, with those that Okta, Google and Kubernetes keep one level down.
func scalars(record *yaml.Node) []cell {
	var cells []cell
	for key, value := range entries(record) {
		if value.Kind == yaml.ScalarNode {
			cells = append(cells, cell{newField(key.Value), textOf(value)})
		} else if slices.Contains(innerKeys, key.Value) {
			for inner, value := range entries(value) {
				cells = append(cells, cell{newField(key.Value + "." + inner.Value), textOf(value)})
			}
		}
	}
	return cells
}

func (f *File) readDocument(root *yaml.Node) error {
	if root.Kind != yaml.MappingNode {
		return f.readCollection(root, neither)
	}
	own := scalars(root)
	isRealm := slices.ContainsFunc(own, func(c cell) bool { return c.key == "realm" })
	if !isRealm && slices.ContainsFunc(own, func(c cell) bool { return c.isIn(userKeys, groupKeys, plainKeys) }) {
		return f.readRecord(root, nil, neither)
	}
	f.warnOfPages(root)
	found := false
	var unread []*yaml.Node
	for key, value := range entries(root) {
		title, about := newField(key.Value), neither
		switch {
		case title.key == "users", title.key == "members":
			about = ofUsers
		case title.key == "groups":
			about = ofGroups
		case !title.isIn(listKeys):
			if !isRealm && title.key != "schemas" && hasList(value) {
				unread = append(unread, key)
			}
			continue
		}
		if err := f.readCollection(value, about); err != nil {
			return err
		}
		if f.group == "" && about == ofUsers && value.Kind == yaml.SequenceNode && len(value.Content) > 0 && target(value.Content[0]).Kind == yaml.ScalarNode {
			f.warnf(key.Line, `%q lists users without their groups; if it is the name of a group, put it under "groups:"`, key.Value)
		}
		found = true
	}
	if !found {
		f.unoriented = true
		return f.readCollection(root, ofGroups)
	}
	for _, key := range unread {
		f.partial = true
		f.warnf(key.Line, `left out %q, because it is not under "groups:" or "users:"; if it is a group or a user, move it there`, key.Value)
	}
	return nil
}

// hasList reports whether the value is a list, or a record with a list of users or of groups.
func hasList(n *yaml.Node) bool {
	for key := range entries(n) {
		if newField(key.Value).isList {
			return true
		}
	}
	return n.Kind == yaml.SequenceNode && len(n.Content) > 0
}

func (f *File) warnOfPages(n *yaml.Node) {
	for key, value := range entries(n) {
		if newField(key.Value).isIn(nextPageKeys) && textOf(value) != "" {
			f.warnf(key.Line, "this is one page of a longer answer; give every page with --members")
		}
	}
}

// readCollection reads a list of records, or a map from names to records or lists.
func (f *File) readCollection(n *yaml.Node, about side) error {
	if n.Kind == yaml.SequenceNode {
		for _, item := range n.Content {
			if item = target(item); item.Kind == yaml.ScalarNode && about != ofGroups {
				f.rows = append(f.rows, row{line: item.Line, users: []cell{{bareUser, textOf(item)}}})
			} else if err := f.readRecord(item, nil, about); err != nil {
				return err
			}
		}
		return nil
	}
	if textOf(n) != "" || n.Kind == yaml.MappingNode && about == neither {
		return f.errorf(n.Line, "this is not a list of users or of groups").WithRemedy(expectedYAML)
	}
	for key, value := range entries(n) {
		owner, list := cell{bareGroup, textOf(key)}, newField("members")
		if about == ofUsers {
			owner.field, list = bareUser, newField("groups")
		}
		var err error
		if value.Kind == yaml.MappingNode {
			err = f.readRecord(value, []cell{owner}, about)
		} else {
			r := row{line: key.Line}
			r.add(owner, about)
			err = f.readList(r, list, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readRecord reads one user, one group or one pair. named has its name if that is the key above it.
func (f *File) readRecord(record *yaml.Node, named []cell, about side) error {
	if record.Kind == yaml.SequenceNode {
		return f.errorf(record.Line, "this list does not say which names are users and which are groups").WithRemedy(expectedYAML)
	}
	f.warnOfPages(record)
	var fields []field
	for key := range entries(record) {
		if key.Tag == "!!merge" {
			return f.errorf(key.Line, "a members file cannot use the merge key <<").WithRemedy("write the keys out")
		}
		fields = append(fields, newField(key.Value))
	}
	if about == neither {
		about = recordSide(fields)
	}
	own := row{line: record.Line}
	for _, c := range append(named, scalars(record)...) {
		if !c.isList {
			own.add(c, about)
		}
	}
	before := len(f.rows)
	for key, value := range entries(record) {
		title := newField(key.Value)
		if about == ofGroups && title.isIn(leaderKeys) && (len(value.Content) > 0 || textOf(value) != "") {
			f.leaveOutLeaders(key.Line, key.Value)
		}
		if !title.isList && (value.Kind == yaml.ScalarNode || !title.isIn(userKeys, groupKeys) || title.sideIn(about) == about) {
			continue
		}
		if !hasText(own.users) && !hasText(own.groups) {
			return f.errorf(record.Line, "this record has %q, but no name of its own", key.Value).WithRemedy(`add the key "user" or "group"`)
		}
		if err := f.readList(own, title, value); err != nil {
			return err
		}
	}
	if len(f.rows) == before {
		f.rows = append(f.rows, own)
	}
	// Keycloak's tokens name a user's own groups, not those above them.
	for key, value := range entries(record) {
		if newField(key.Value).key == "subgroups" {
			return f.readCollection(value, ofGroups)
		}
	}
	return nil
}

// readList adds a row for each item of an owner's list.
func (f *File) readList(owner row, list field, n *yaml.Node) error {
	items := n.Content
	if n.Kind != yaml.SequenceNode {
		items = []*yaml.Node{n}
	} else if list.isList = false; len(items) == 0 {
		owner.add(cell{field: list}, list.sideIn(neither))
		f.rows = append(f.rows, owner)
	}
	about := list.sideIn(ofUsers)
	for _, item := range items {
		r := row{line: item.Line, users: slices.Clip(owner.users), groups: slices.Clip(owner.groups)}
		if item = target(item); item.Kind == yaml.ScalarNode {
			r.add(cell{list, textOf(item)}, about)
		}
		for _, c := range scalars(item) {
			if c.sideIn(about) == about || c.isIn(typeKeys) {
				r.add(c, about)
			}
		}
		if len(r.users)+len(r.groups) == len(owner.users)+len(owner.groups) {
			return f.errorf(item.Line, "this entry of %q has no name", list.title).WithRemedy(expectedYAML)
		}
		f.rows = append(f.rows, r)
	}
	return nil
}
