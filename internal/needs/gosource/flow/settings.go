package flow

import (
	"slices"
	"strconv"
	"strings"

	"leastwise/internal/needs/symbol"
)

// This file is for what a program learns from its surroundings when it starts.

// namespaceFile may have /var before it.
const namespaceFile = "/run/secrets/kubernetes.io/serviceaccount/namespace"

func (r *run) environment(names Set, results []Set) Set {
	var defined Set
	values := r.Map(names, func(name Member) Set {
		set := r.setByProgram(name)
		if name.Kind != Const || len(set) > 0 {
			defined = r.unknown
		}
		if name.Kind != Const {
			return r.unknown
		}
		defined = r.Union(defined, r.symbolic(&symbol.Expr{Op: symbol.Defined, Text: name.Text}))
		return r.Union(r.symbolic(&symbol.Expr{Op: symbol.Variable, Text: name.Text}), set)
	})
	if len(results) > 1 && len(defined) > 0 {
		results[1] = defined
	}
	return values
}

func (r *run) setByProgram(variable Member) Set {
	return r.Union(r.load(r.variableCell(variable)), r.read(r.part(r.setVariables, unkeyed)))
}

// variableCell returns where the values that the program gives an environment variable are kept.
func (r *run) variableCell(name Member) Set {
	if name.Kind != Const {
		return r.addressOf(r.part(r.setVariables, unkeyed))
	}
	return r.addressOf(r.part(r.setVariables, entryKey(name.Text)))
}

// readFile knows the pod's namespace file, which is always there. Any other is a configuration file.
func (r *run) readFile(c *Call, paths Set, results []Set) Set {
	isNamespace := func(path Member) bool {
		return path.Kind == Const && strings.TrimPrefix(path.Text, "/var") == namespaceFile
	}
	if slices.ContainsFunc(paths, namesToken) {
		r.addHazard(c.instr, c.Callee, c.Cond, Hazard{Kind: TokenRead})
	}
	if len(results) > 1 {
		results[1] = append(Set{}, r.Map(paths, func(path Member) Set {
			if isNamespace(path) {
				return r.zero
			}
			return r.unknown
		})...)
	}
	return r.Map(paths, func(path Member) Set {
		if isNamespace(path) {
			return r.ownNamespace()
		}
		return r.setting
	})
}

func (m *Machine) ownNamespace() Set { return m.symbolic(&symbol.Expr{Op: symbol.OwnNamespace}) }

func (r *run) featureGate(name Member) Set {
	if name.Kind != Const {
		return r.unknown
	}
	byDefault := &symbol.Expr{Op: symbol.Unknown}
	for _, p := range r.Packages {
		if on, declared := p.Gates[name.Text]; on || declared && byDefault.Op == symbol.Unknown {
			byDefault = symbol.Constant(strconv.FormatBool(on))
		}
	}
	return r.symbolic(&symbol.Expr{Op: symbol.Gate, Text: name.Text, Of: []*symbol.Expr{byDefault}})
}
