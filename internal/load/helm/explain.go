package helm

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
	"leastwise/internal/lists"
	"leastwise/internal/load/limit"
)

// explain reduces the engine's trace to its first place and its last cause.
func (r *release) explain(err error, missing []string) error {
	at, cause := diag.Position{File: r.path}, strings.TrimSpace(err.Error())
	if place := regexp.MustCompile(`([^\s(]+/templates/[^\s:]+):(\d+)(:\d+)?(\): )?`).FindStringSubmatch(cause); place != nil {
		at.File = r.file(place[1])
		at.Line, _ = strconv.Atoi(place[2])
		_, cause, _ = strings.Cut(cause, place[0])
		if place[4] == "" {
			cause = cause[strings.LastIndex(cause, "\n")+1:]
		}
	}
	if _, failure, found := strings.Cut(cause, ">: "); found && strings.HasPrefix(cause, ": executing ") {
		cause = failure
	}
	public := publicTexts(r.chart)
	if _, recursion, found := strings.Cut(cause, "has a nested reference name: "); found {
		name, _, _ := strings.Cut(recursion, ":")
		return diag.Errorf(at, "the chart does not render: the template %q includes itself without end", redact.Text(name, public...))
	}
	if strings.Contains(cause, errTooLarge.Error()) {
		return limit.RenderMemory(at)
	}
	cause = redact.Text(redact.Values(cause, phrasesIn([]any{r.values, r.chart.Values})...), public...)
	if len(missing) > 0 {
		return diag.Errorf(at, "the chart does not render, and its dependencies have not been fetched (%s): %s", strings.Join(missing, ", "), cause).
			WithRemedy("%s", r.fetchRemedy())
	}
	return diag.Errorf(at, "the chart does not render: %s", cause).WithRemedy("if it needs a value, give it with --set or --values")
}

// publicTexts are what an error may quote of a chart and its dependencies.
func publicTexts(c *chart.Chart) []string {
	texts := []string{"charts", c.Name()}
	for _, file := range c.Templates {
		texts = append(append(texts, file.Name), publicInTemplate(string(file.Data))...)
	}
	for _, dependency := range c.Dependencies() {
		texts = append(texts, publicTexts(dependency)...)
	}
	return texts
}

const stringLiteral = `"(?:[^"\\]|\\.)*"|` + "`[^`]*`"

var (
	action     = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	literal    = regexp.MustCompile(stringLiteral)
	identifier = regexp.MustCompile(`[.$]\w+|\b[a-z][a-zA-Z]*\b`)
	// message is a string that names a template or is written for a person.
	message = regexp.MustCompile(`\b(?:fail|required|printf?|define|include|template)\s+\(?(?:` + stringLiteral + `)`)
	// sentence finds the messages that a chart collects in named templates before it fails.
	sentence = regexp.MustCompile(`(?m)(?:\b[a-zA-Z']+[,.]? +){3}.*`)
)

// publicInTemplate returns the names in a template's code, and its messages. A password may be written in the rest.
func publicInTemplate(source string) []string {
	var texts []string
	for _, code := range action.FindAllString(source, -1) {
		texts = append(texts, identifier.FindAllString(literal.ReplaceAllString(code, " "), -1)...)
		code = strings.ReplaceAll(code, `\n`, " ")
		texts = append(append(texts, message.FindAllString(code, -1)...), lists.Filter(literal.FindAllString(code, -1), isSentence)...)
	}
	return append(texts, sentence.FindAllString(action.ReplaceAllString(source, ""), -1)...)
}

func isSentence(text string) bool { return len(strings.Fields(text)) > 3 }

// phrasesIn returns the values that are more than one word. Their parts might pass for the words and numbers of a message.
func phrasesIn(value any) (phrases []string) {
	switch value := value.(type) {
	case string:
		if strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) }) {
			return []string{value}
		}
	case []any:
		for _, item := range value {
			phrases = append(phrases, phrasesIn(item)...)
		}
	case Values:
		for _, inner := range value {
			phrases = append(phrases, phrasesIn(inner)...)
		}
	}
	return phrases
}
