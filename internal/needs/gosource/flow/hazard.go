package flow

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/program"
	"leastwise/internal/needs/symbol"
)

// Hazard is something, other than a modelled call, that may lead to requests as the program's account.
type Hazard struct {
	Kind HazardKind
	// Values are the clients that are handed over, or the accounts that a pod may run as.
	Values Set
}

// HazardKind says what a Hazard is.
type HazardKind int

// The kinds of hazard.
const (
	// ClientGiven is a client or a rest.Config in the hands of code that is neither read nor modelled.
	ClientGiven HazardKind = iota
	// TokenRead is the account's token outside a Kubernetes client.
	TokenRead
	// PodAccount is a pod template that names a service account.
	PodAccount
	// Impersonation is an identity that is set on a rest.Config which was lost.
	Impersonation
)

func (r *run) addHazard(site ssa.Instruction, callee *Callee, when cond.Cond, hazard Hazard) {
	r.frame.calls = append(r.frame.calls, &Call{Callee: callee, Cond: when, point: point{r.frame, site}, Hazard: &hazard})
}

// noteHazards looks at what a call without a model is given.
func (r *run) noteHazards(c *Call) {
	var clients Set
	seen := map[*cell]bool{}
	for i, arg := range c.Args {
		clients = r.Union(clients, r.clientsIn(arg, c.argTypes[i], seen))
		if slices.ContainsFunc(arg, namesToken) {
			r.addHazard(c.instr, c.Callee, c.Cond, Hazard{Kind: TokenRead})
		}
		if IsNamed(c.argTypes[i], "FlagSet") && c.Package != nil && !r.models.LeavesFlags(c.Package.Path) {
			r.setFlag(r.unknown)
		}
	}
	r.noteFlagAlias(c)
	// The program may have put a client in a library's struct.
	clients = r.Union(clients, r.clientsIn(c.Recv.Filter(func(x Member) bool { return x.cell != nil && !x.IsHandle() }), nil, seen))
	if c.Package != nil && c.Package.NamesToken {
		r.addHazard(c.instr, c.Callee, c.Cond, Hazard{Kind: TokenRead})
	}
	// Any other library can use a client only through net/http or by reflection.
	if c.Package != nil && !c.Package.Modelled {
		clients = clients.Filter(func(x Member) bool { return isHTTPClient(x.Type) || IsNamed(x.Type, "Config") })
	}
	if len(clients) > 0 {
		r.addHazard(c.instr, c.Callee, c.Cond, Hazard{ClientGiven, clients})
	}
}

func namesToken(x Member) bool {
	return x.Expr().Find(func(e *symbol.Expr) bool { return e.Op == symbol.Text && strings.Contains(e.Text, program.TokenFile) }) != nil
}

// clientsIn returns the clients and configurations that a library can find in values of a static type.
func (r *run) clientsIn(s Set, static types.Type, seen map[*cell]bool) Set {
	return r.Map(s.Filled(), func(x Member) Set {
		t := static
		if x.Type != nil {
			t = x.Type
		}
		switch {
		case static != nil && r.isClientType(static), r.isClientType(t):
			return Set{x}
		case isHTTPClient(t):
			return r.Guard(Set{x}, r.Whenever(r.Union(Set{x}, r.get(Set{x}, "Transport")).Filter(r.authenticates)))
		case x.IsHandle():
			return r.Guard(Set{x}, r.Whenever(r.Attribute(Set{x}, "config").Filter(func(config Member) bool { return !config.IsEmpty() && !config.IsOpaque() })))
		case x.Kind == Func && slices.ContainsFunc(slices.Collect(x.fn.Signature.Results().Variables()), func(result *types.Var) bool { return r.isClientType(result.Type()) }):
			return r.unknown
		case x.cell == nil || x.Kind == Func || x.cell.served || seen[x.cell] || r.declaresRead(t):
			return nil
		}
		seen[x.cell] = true
		var found Set
		if fields := structOf(t); fields != nil {
			for field := range fields.Fields() {
				if field.Exported() && r.mayRunCode(field.Type()) {
					found = r.Union(found, r.clientsIn(r.typed(r.get(Set{x}, fieldKey(field)).Filter(isKnown), field.Type()), field.Type(), seen))
				}
			}
		} else if t != nil && isSlice(t) {
			return r.clientsIn(r.elements(Set{x}), t.Underlying().(*types.Slice).Elem(), seen)
		}
		return found
	})
}

func isKnown(x Member) bool { return !x.IsOpaque() }

// isClientType reports whether whoever has a value of the type can send requests with it.
func (m *Machine) isClientType(t types.Type) bool {
	declared := Named(t)
	if declared == nil || declared.Pkg() == nil {
		return false
	}
	methods, isInterface := t.Underlying().(*types.Interface)
	p := m.Workspace.PackageOf(declared.Pkg())
	return isRESTConfig(t) || p.Generator == "client-gen" || isInterface && p.Module.Path != "" && m.isClient(methods)
}

func (m *Machine) takesClient(signature *types.Signature) bool {
	return slices.ContainsFunc(slices.Collect(signature.Params().Variables()), func(param *types.Var) bool { return m.isClientType(param.Type()) })
}

func isFrom(t types.Type, path string, names ...string) bool {
	declared := Named(t)
	return declared != nil && declared.Pkg() != nil && declared.Pkg().Path() == path && slices.Contains(names, declared.Name())
}

func isRESTConfig(t types.Type) bool { return isFrom(t, "k8s.io/client-go/rest", "Config") }

// IsConfig reports whether v is a rest.Config.
func (v *Value) IsConfig() bool { return isRESTConfig(v.Type) }

// authenticates reports whether x is an HTTP client or transport that adds the account's credentials.
func (m *Machine) authenticates(x Member) bool {
	return x.IsHandle() && m.Attribute(Set{x}, "authenticates").Has(Const)
}

func isHTTPClient(t types.Type) bool { return isFrom(t, "net/http", "Client", "RoundTripper") }

// noteTokenRead reports a read of a rest.Config's token, unless it is only tested, or copied into another configuration.
func (r *run) noteTokenRead(v ssa.Value, field *types.Var) {
	if !strings.HasPrefix(field.Name(), "BearerToken") || field.Pkg().Path() != "k8s.io/client-go/rest" {
		return
	}
	staysInside := func(use ssa.Instruction) bool {
		switch use := use.(type) {
		case *ssa.BinOp:
			return use.Op != token.ADD
		case *ssa.Store:
			address, ok := use.Addr.(*ssa.FieldAddr)
			return ok && isClientGo(fieldOf(address))
		}
		value, isValue := use.(ssa.Value)
		return isValue && lengthOf(value) != nil
	}
	if slices.ContainsFunc(*v.Referrers(), func(use ssa.Instruction) bool { return !staysInside(use) }) {
		r.addHazard(r.point.instr, &Callee{}, r.here, Hazard{Kind: TokenRead})
	}
}

func isClientGo(field *types.Var) bool {
	return strings.HasPrefix(field.Pkg().Path(), "k8s.io/client-go/")
}

// noteSpecialField looks at the stores that matter in themselves.
func (r *run) noteSpecialField(store *ssa.Store, address *ssa.FieldAddr, s Set) {
	field, whole := fieldOf(address), address.X.Type()
	if inMachinery(field) && r.Workspace.IsOwn(store.Pos()) || isRESTConfig(whole) {
		r.storedFields[field.Name()] = true
	} else if isFrom(whole, "k8s.io/client-go/rest", "ImpersonationConfig") {
		r.storedFields["Impersonate"] = true
	}
	switch name := field.Name(); {
	case !r.isRead(field.Pkg()) && !isClientGo(field) && slices.ContainsFunc(s, namesToken):
		r.addHazard(store, &Callee{}, r.here, Hazard{Kind: TokenRead})
	case strings.Contains(name, "ServiceAccount") && isFrom(whole, "k8s.io/api/core/v1", "PodSpec") && isBasic(field.Type(), types.IsString):
		r.addHazard(store, &Callee{}, r.here, Hazard{PodAccount, s})
	case (name == "Impersonate" && isRESTConfig(whole) || isFrom(whole, "k8s.io/client-go/rest", "ImpersonationConfig")) && r.value(address.X).Has(Unknown):
		r.addHazard(store, &Callee{}, r.here, Hazard{Kind: Impersonation})
	case name == "NoOptDefVal":
		r.setFlag(r.get(r.value(address.X), "Value"))
	case (name == "Name" || name == "Shorthand") && isFlag(whole) && !r.frame.fn.initialisers[store]:
		r.setFlag(r.unknown)
	case IsApplyConfiguration(whole) && !r.frame.fn.initialisers[store]:
		r.renameApplied(name)
	case name == "OwnerReferences" && inMachinery(field):
		r.add(r.owned, r.Map(r.value(address.X), r.outer))
	case name == "ObjectMeta" && !r.frame.fn.initialisers[store] && IsObject(whole):
		r.add(r.owned, r.retype(r.unknown, whole))
	case isFrom(whole, machineryPath+"pkg/apis/meta/v1", "OwnerReference") && slices.ContainsFunc(r.value(address.X), func(x Member) bool { return x.IsOpaque() }):
		r.add(r.owned, r.unknown)
	}
}

// Owned returns the API objects whose owner references the program may change: in any way, and by
// a call whose model reports the owner.
func (m *Machine) Owned() (anyhow, byModel Set) { return m.owned.values, m.referenced.values }

// SetsField reports whether the program sets a field of this name in a rest.Config or one of apimachinery's types.
func (m *Machine) SetsField(name string) bool { return m.storedFields[name] }
