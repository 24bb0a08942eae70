// Package corpus reads the list of public operators in testdata/operators, for a test and a benchmark.
// testdata/operators/README.md explains the fields.
package corpus

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Checkout is a repository at one commit, and how check is run in it.
type Checkout struct {
	// Folder is its name among the checkouts.
	Folder     string `yaml:"folder"`
	Repository string `yaml:"repository"`
	Commit     string `yaml:"commit"`
	Arguments  string `yaml:"arguments"`
}

// Command returns the arguments of check, with variables replaced.
func (c Checkout) Command() []string {
	command := []string{"check", "-o", "json"}
	for argument := range strings.FieldsSeq(c.Arguments) {
		command = append(command, os.ExpandEnv(argument))
	}
	return command
}

// Install is a project with its own manifests, and what check must say of each service account.
type Install struct {
	Checkout `yaml:",inline"`
	Accounts map[string]Account `yaml:"accounts"`
}

// Account holds the model-labelled results for one service account.
type Account struct {
	Programs []string `yaml:"programs"`
	Applier  bool     `yaml:"applier"`
	// Definite is the percentage of its permissions that are needed or unused.
	Definite int `yaml:"definite"`
	// Denied are the certain denials that are true, and FalseAlarms those that are not.
	Denied      []string `yaml:"denied"`
	FalseAlarms []string `yaml:"falseAlarms"`
	// Removable are the permissions that may be called unused or too wide.
	Removable []string `yaml:"removable"`
}

// Mend is the parent of a commit that added permissions after a denial.
type Mend struct {
	Checkout `yaml:",inline"`
	MendedBy string   `yaml:"mendedBy"`
	Added    []string `yaml:"added"`
	// Found is certain, conditional or no.
	Found string `yaml:"found"`
}

// Installs reads the installs, given the top folder of this repository.
func Installs(root string) ([]Install, error) { return read[Install](root, "installs.yaml") }

// Mends reads the commits that added permissions.
func Mends(root string) ([]Mend, error) { return read[Mend](root, "mends.yaml") }

func read[Row any](root, name string) ([]Row, error) {
	file, err := os.Open(filepath.Join(root, "testdata", "operators", name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoder := yaml.NewDecoder(file)
	decoder.KnownFields(true)
	var rows []Row
	if err := decoder.Decode(&rows); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return rows, nil
}
