package members

import (
	"slices"
	"strings"
	"unicode"
)

// field is a column or a key that holds names.
type field struct {
	// key is the title in lower-case letters only, so that "Group 1" and "group_2" are one field.
	key, title string
	// isList is set if a cell is meant to hold several names.
	isList bool
}

// The keys of the fields, the likeliest to hold the name that a cluster sees first.
var (
	userKeys = []string{"username", "login", "userlogin", "profilelogin", "userprincipalname", "upn", "memberupn", "memberuserprincipalname",
		"memberemail", "useremail", "primaryemail", "email", "emailaddress", "profileemail", "mail", "user", "member", "subject", "account",
		"membername", "preferredmemberkeyid", "memberkeyid", "userid", "memberid"}
	groupKeys = []string{"group", "groupname", "groupemail", "groupemailaddress", "groupdisplayname", "grouppath", "team", "teamname",
		"primarygroup", "secondarygroup", "groupid", "groupobjectid"}
	userListKeys  = []string{"users", "members", "usernames", "memberemails", "groupmembers"}
	groupListKeys = []string{"groups", "memberof", "groupnames", "groupids", "teams", "groupmemberships", "secondarygroups", "additionalgroups", "othergroups"}
	// furtherGroupKeys name more groups beside another field. The rest may name that field's groups in another way.
	furtherGroupKeys = []string{"group", "team", "primarygroup", "secondarygroup", "groups", "teams", "memberof", "groupmemberships",
		"secondarygroups", "additionalgroups", "othergroups"}
	// leaderKeys list people who are members with some providers, and not with others.
	leaderKeys = []string{"owners", "managers", "maintainers"}
	// plainKeys name whatever a record is about.
	plainKeys   = []string{"name", "metadataname", "profilename", "displayname", "path", "id", "objectid"}
	addressKeys = []string{"email", "mail", "emailaddress"}
	typeKeys    = []string{"type", "membertype", "objecttype", "odatatype"}

	preference = slices.Concat(userKeys[:len(userKeys)-2], userListKeys, groupKeys[:len(groupKeys)-2], groupListKeys, plainKeys,
		userKeys[len(userKeys)-2:], groupKeys[len(groupKeys)-2:])
)

func newField(title string) field {
	// Templates add a remark, as in "Group Email [Required]".
	plain, _, _ := strings.Cut(strings.ReplaceAll(title, "(s)", "s"), "[")
	plain, _, _ = strings.Cut(plain, "(")
	key := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, plain)
	return field{key, strings.TrimSpace(title), slices.Contains(userListKeys, key) || slices.Contains(groupListKeys, key)}
}

func (f field) isIn(keys ...[]string) bool {
	return slices.ContainsFunc(keys, func(list []string) bool { return slices.Contains(list, f.key) })
}

func (f field) holdsNames() bool { return f.sideIn(ofUsers) != neither }

// side is what a field's names are.
type side int

const (
	neither side = iota
	ofUsers
	ofGroups
)

// sideIn says what the field holds in a record that is about a user or about a group.
func (f field) sideIn(record side) side {
	switch {
	case f.isIn(plainKeys, addressKeys):
		return record
	case f.isIn(userKeys, userListKeys):
		return ofUsers
	case f.isIn(groupKeys, groupListKeys):
		return ofGroups
	default:
		return neither
	}
}

// recordSide says what a record with these fields is about.
func recordSide(fields []field) side {
	has := func(keys ...[]string) bool {
		return slices.ContainsFunc(fields, func(f field) bool { return f.isIn(keys...) })
	}
	if has(userListKeys) && !has(groupListKeys) {
		return ofGroups
	}
	return ofUsers
}

func (r *row) add(c cell, record side) {
	switch c.sideIn(record) {
	case ofUsers:
		r.users = append(r.users, c)
	case ofGroups:
		r.groups = append(r.groups, c)
	case neither:
		r.nested = r.nested || record == ofUsers && c.isIn(typeKeys) && strings.EqualFold(c.text[strings.LastIndexByte(c.text, '.')+1:], "group")
	}
}
