package reach

import "strings"

// valuesAt follows a dotted path through a decoded object, and through every element of a list.
func valuesAt(value any, path string) []any {
	if list, ok := value.([]any); ok {
		var all []any
		for _, element := range list {
			all = append(all, valuesAt(element, path)...)
		}
		return all
	}
	if value == nil {
		return nil
	}
	if path == "" {
		return []any{value}
	}
	key, rest, _ := strings.Cut(path, ".")
	fields, _ := value.(map[string]any)
	return valuesAt(fields[key], rest)
}

func textsAt(value any, path string) []string {
	var texts []string
	for _, found := range valuesAt(value, path) {
		if text, ok := found.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// textAt returns the first text at a path, or "".
func textAt(value any, path string) string {
	return append(textsAt(value, path), "")[0]
}

func valuesAtAny(value any, paths []string) []any {
	var all []any
	for _, path := range paths {
		all = append(all, valuesAt(value, path)...)
	}
	return all
}
