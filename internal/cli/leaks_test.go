package cli_test

import (
	"bytes"
	"encoding/base64"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"leastwise/internal/cli"
	"leastwise/internal/test/seeded"
	"leastwise/internal/test/testenv"
)

// secret finds the marker that starts each secret in testdata/leaks, also after a template has changed it.
var (
	secret      = regexp.MustCompile(`(?i)S3CR3T|` + base64.StdEncoding.EncodeToString([]byte("S3CR3T")))
	wholeSecret = regexp.MustCompile(`S3CR3T\w*`)
)

// leakCase is a folder with secrets. Its comment says what the first command prints, and its first file has the arguments.
type leakCase struct {
	name string
	*txtar.Archive
}

func leakCases(t *testing.T) (cases []leakCase) {
	paths, _ := filepath.Glob("testdata/leaks/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.ContainsFunc(archive.Files, func(file txtar.File) bool { return file.Name == "audit.log" }) {
			archive.Files = append(archive.Files, txtar.File{Name: "audit.log", Data: []byte(projectFile(t, "examples/shop.audit.jsonl"))})
		}
		cases = append(cases, leakCase{strings.TrimSuffix(filepath.Base(path), ".txtar"), archive})
	}
	return cases
}

func (c leakCase) withSecrets() (indexes []int) {
	for i, file := range c.Files {
		if wholeSecret.Match(file.Data) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// commands returns each command that reads the case, in each format but that of `fix -o yaml`. None contacts a server.
func (c leakCase) commands() (lines []string) {
	const evidence = " --audit-log=audit.log --subject=sa:logging/log-agent"
	commands := [][]string{
		{"audit --all", "json", "table", "markdown", "sarif", "html", "acceptances"},
		{"audit --trust-log" + evidence, "html"},
		{"fix --trust-log" + evidence, "table", "json", "markdown", "kustomize"},
		{"check --all" + evidence, "table", "json", "markdown", "sarif"},
		{"needs --all" + evidence, "table", "json", "yaml", "markers"},
		{"paths --all", "table", "json", "dot", "mermaid"},
		{"show sa:logging/log-agent", "table", "json"},
		{"who-can get secrets -A --indirect", "json"},
		{"can sa:logging/log-agent get secrets", "json"},
	}
	if c.name == "kubeconfig" {
		return []string{"whoami --offline", "whoami --offline -o json", "whoami --offline -o markdown"}
	}
	for _, command := range commands {
		for _, format := range command[1:] {
			lines = append(lines, command[0]+" -o "+format)
		}
	}
	return append(lines, "snapshot")
}

// inNewFolder writes the files, but for the arguments, and goes there.
func inNewFolder(t *testing.T, files []txtar.File) {
	testenv.InFolderWith(t, string(txtar.Format(&txtar.Archive{Files: files[1:]})))
}

func printed(t *testing.T, command string, arguments []byte) string {
	var output bytes.Buffer
	line := slices.Concat([]string{"leastwise"}, strings.Fields(command), strings.Split(strings.TrimSpace(string(arguments)), "\n"))
	cli.Run(t.Context(), line, []string{"KUBECONFIG=" + os.DevNull}, cli.Streams{In: strings.NewReader(""), Out: &output, Err: &output})
	return output.String()
}

func leakIn(output string) string {
	at := secret.FindStringIndex(output)
	if at == nil {
		return ""
	}
	return output[max(at[0]-300, 0):min(at[1]+100, len(output))]
}

func TestNoOutputHasASecret(t *testing.T) {
	for _, c := range leakCases(t) {
		t.Run(c.name, func(t *testing.T) {
			inNewFolder(t, c.Files)
			for i, command := range c.commands() {
				output := printed(t, command, c.Files[0].Data)
				if leak := leakIn(output); leak != "" {
					t.Errorf("%s prints:\n%s", command, leak)
				}
				if strings.Contains(output, "--help") {
					t.Errorf("%s is refused: %s", command, output)
				}
				want := strings.TrimSpace(strings.TrimPrefix(string(c.Comment), "says:"))
				if i == 0 && (!strings.Contains(output, want) || output != printed(t, command, c.Files[0].Data)) {
					t.Errorf("%s lacks %q, or changes between runs:\n%.3000s", command, want, output)
				}
			}
		})
	}
}

func TestFixWarnsOfSecretsInItsYAML(t *testing.T) {
	for _, c := range leakCases(t) {
		if c.name != "neighbours" {
			continue
		}
		const command, warning = "fix --trust-log --audit-log=audit.log --subject=sa:logging/log-agent -o ", "warning: the output contains the input's Secrets"
		inNewFolder(t, c.Files)
		if !strings.Contains(printed(t, command+"yaml", c.Files[0].Data), warning) || strings.Contains(printed(t, command+"kustomize", c.Files[0].Data), warning) {
			t.Error("only -o yaml must warn")
		}
	}
}

// mistypings are ways to write a secret, at "@", that a parser or a template may choke on.
var mistypings = []string{
	"*@", "&@ *@x", "!@ a", "!!int @", "!!binary @", `"@`, `@"`, `'@`, `"\@"`, "[@", "[@]", "[[@]]", "{@}", "{a: @}", "{@: [a]}", "{[@]: a}",
	"@: @", "@,@", "@}", "@ @", "%@", "a%zz@", "a/@", "1:@", "@-is-much-too-long", "|@", "\t@", "@\x00", "@\xff", "@\n@",
	"{{@}}", `"{{ @ }}"`, `"{{ .@.a.b }}"`, `'{{ "@" | fail }}'`, "${@", "${@!}", "<<: @", "a[@]=1",
}

func damage(t *rapid.T, text string) string {
	secrets, lines := wholeSecret.FindAllStringIndex(text, -1), strings.SplitAfter(text, "\n")
	at := rapid.SampledFrom(secrets).Draw(t, "secret")
	before, value, after := text[:at[0]], text[at[0]:at[1]], text[at[1]:]
	i := max(strings.Count(before, "\n")-rapid.IntRange(0, 2).Draw(t, "lines above"), 0)
	switch rapid.SampledFrom([]string{"mistype", "mistype", "mistype", "separator", "unwrap", "indent", "unindent", "drop", "repeat", "cut"}).Draw(t, "damage") {
	case "mistype":
		return before + strings.ReplaceAll(rapid.SampledFrom(mistypings).Draw(t, "as"), "@", value) + after
	case "separator":
		return strings.TrimRight(before, `=: "`) + rapid.SampledFrom([]string{":", ": ", "=", " ", ", "}).Draw(t, "as") + value + after
	case "unwrap":
		return strings.TrimRight(before, `["{`) + value + strings.TrimLeft(after, `]"}`)
	case "indent":
		lines[i] = "  " + lines[i]
	case "unindent":
		lines[i] = strings.TrimPrefix(lines[i], "  ")
	case "drop":
		lines[i] = ""
	case "repeat":
		lines[i] += lines[i]
	default:
		return before + value
	}
	return strings.Join(lines, "")
}

func TestNoDamageRevealsASecret(t *testing.T) {
	const trialsInACheck = 3
	cases := leakCases(t)
	seeded.Check(t, func(random *rapid.T) {
		for range trialsInACheck {
			c := cases[rapid.Uint64().Draw(random, "case")%uint64(len(cases))]
			files := slices.Clone(c.Files)
			file := &files[rapid.SampledFrom(c.withSecrets()).Draw(random, "file")]
			file.Data = []byte(damage(random, string(file.Data)))
			inNewFolder(t, files)
			command := rapid.SampledFrom(c.commands()).Draw(random, "command")
			output := printed(t, command, files[0].Data)
			if leak := leakIn(output); leak != "" {
				random.Fatalf("%s: %s prints:\n%s\nfor %s:\n%s", c.name, command, leak, file.Name, file.Data)
			}
			if strings.HasPrefix(output, "leastwise: ") && output != printed(t, command, files[0].Data) {
				random.Fatalf("%s: the error changes between runs: %s", c.name, output)
			}
		}
	})
}
