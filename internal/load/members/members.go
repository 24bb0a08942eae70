// Package members reads who is in which group, as identity providers and spreadsheets export it.
//
// Parse turns a file into rows. An export often names each user or group in several ways, such as a login and an
// address, so File.Resolve then chooses the names that the cluster uses.
package members

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"leastwise/internal/diag"
)

// File is a parsed members file.
type File struct {
	name string
	rows []row
	// group is the one group of all rows, if the command line names it.
	group string
	// unoriented is set for a map of lists that does not say whether its keys are the groups. The rows take them so.
	unoriented bool
	// partial is set if a part that may have groups was left out.
	partial    bool
	hasLeaders bool
	warnings   []diag.Warning
}

// row says that some users are in some groups. Each side has a cell for each way in which the file names it.
type row struct {
	line          int
	users, groups []cell
	// maybeGroups are in columns that Leastwise does not know, but whose title speaks of groups.
	maybeGroups []cell
	// nested is set if the members are groups.
	nested bool
}

type cell struct {
	field
	text string
}

const expectedForms = `write a header such as "user,group", and a row for each pair; for a file with the members of one group, give --members GROUP=FILE`

// Parse reads CSV, YAML or JSON in UTF-8. If group is not "", the file may list only that group's members.
func Parse(name, group string, text []byte) (*File, error) {
	f := &File{name: name, group: group}
	if bytes.HasPrefix(text, []byte("PK\x03\x04")) || bytes.HasPrefix(text, []byte("\xd0\xcf\x11\xe0")) {
		return nil, f.errorf(0, "this is a workbook or an archive, not text").WithRemedy("save the sheet as CSV")
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")
	extension := strings.ToLower(filepath.Ext(name))
	start, separator := findHeader(lines, group != "")
	var err error
	switch {
	case slices.Contains([]string{".yaml", ".yml", ".json"}, extension), start < 0 && extension != ".csv" && looksStructured(lines):
		err = f.readYAML(text)
	case start < 0:
		err = f.errorf(0, "no row is a header with a column for users and a column for groups").WithRemedy(expectedForms)
	default:
		err = f.readCSV(lines, start, separator)
	}
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(f.rows, func(r row) bool { return hasText(r.users) && (hasText(r.groups) || group != "") }) {
		return nil, f.errorf(0, "the file puts no user in any group").WithRemedy(expectedForms)
	}
	return f, nil
}

func looksStructured(lines []string) bool {
	return slices.ContainsFunc(lines, func(line string) bool {
		line = strings.TrimSpace(line)
		return strings.HasSuffix(line, ":") || strings.Contains(line, ": [") || strings.IndexAny(line, "[{-") == 0
	})
}

func hasText(cells []cell) bool {
	return slices.ContainsFunc(cells, func(c cell) bool { return c.text != "" })
}

func (f *File) at(line int) diag.Position { return diag.Position{File: f.name, Line: line} }

// leaveOutLeaders warns once for a file.
func (f *File) leaveOutLeaders(line int, title string) {
	if !f.hasLeaders {
		f.warnf(line, "left out %q; if these people get the group when they sign in, add them to the members", title)
	}
	f.hasLeaders, f.partial = true, true
}

func (f *File) warnf(line int, format string, args ...any) {
	f.warnings = append(f.warnings, diag.Warnf(f.at(line), format, args...))
}

func (f *File) errorf(line int, format string, args ...any) *diag.Error {
	return diag.Errorf(f.at(line), format, args...)
}
