package reach

import (
	"strconv"
	"strings"
)

// commandLine is a container's words.
type commandLine []string

// values returns each value that a flag is given.
func (c commandLine) values(flag string) []string {
	var all []string
	c.each(flag, func(value string, hasValue bool, next string) {
		if !hasValue {
			value = next
		}
		all = append(all, value)
	})
	return all
}

// value returns the last value that a flag is given.
func (c commandLine) value(flag string) string {
	if all := c.values(flag); len(all) > 0 {
		return all[len(all)-1]
	}
	return ""
}

// switched reports whether a switch, written NAME=true or NAME=false, is given so.
func (c commandLine) switched(setting string) bool {
	flag, wanted, _ := strings.Cut(setting, "=")
	matches := false
	c.each(flag, func(value string, hasValue bool, _ string) {
		on, err := strconv.ParseBool(value)
		matches = !hasValue && wanted == "true" || err == nil && strconv.FormatBool(on) == wanted
	})
	return matches
}

// has reports whether a flag of a lockdown is set: a switch as written, any other to some value.
func (c commandLine) has(setting Setting) bool {
	flag, value, hasValue := strings.Cut(strings.TrimLeft(setting.Flag, "-"), "=")
	switch {
	case !hasValue:
		return c.switched(flag + "=true")
	case value == "true" || value == "false":
		return c.switched(flag + "=" + value)
	default:
		return c.value(flag) != ""
	}
}

func (c commandLine) each(flag string, visit func(value string, hasValue bool, next string)) {
	for i, word := range c {
		name, value, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
		if flag == "" || name != flag || !strings.HasPrefix(word, "-") {
			continue
		}
		next := ""
		if i+1 < len(c) {
			next = c[i+1]
		}
		visit(value, hasValue, next)
	}
}
