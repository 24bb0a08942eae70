package rbac

import (
	"encoding/json"
	"errors"
	"fmt"
)

// The values of a permission's scope field.
const (
	ScopeCluster   = "cluster"
	ScopeNamespace = "namespace"
)

// PermissionFields is a Permission as JSON has it. Embed it to give a record those fields.
type PermissionFields struct {
	Verb      string  `json:"verb"`
	URL       string  `json:"url,omitempty"`
	Group     *string `json:"group,omitempty"`
	Resource  string  `json:"resource,omitempty"`
	Scope     string  `json:"scope,omitempty"`
	Namespace string  `json:"namespace,omitempty"`
	Name      *string `json:"name,omitempty"`
}

// Fields returns p as JSON has it.
func (p Permission) Fields() PermissionFields {
	if p.URL != "" {
		return PermissionFields{Verb: p.Verb, URL: p.URL}
	}
	fields := PermissionFields{Verb: p.Verb, Group: new(p.Group), Resource: p.Resource, Scope: ScopeNamespace, Namespace: p.Scope.Namespace()}
	if p.Scope == ClusterWide {
		fields.Scope = ScopeCluster
	}
	if p.Name != "" {
		fields.Name = new(p.PlainName())
	}
	return fields
}

// Permission is the inverse of Permission.Fields. Call Validate first on fields from a user's file.
func (f PermissionFields) Permission() Permission {
	if f.URL != "" {
		return Permission{Verb: f.Verb, URL: f.URL}
	}
	p := Permission{Verb: f.Verb, Resource: f.Resource, Scope: InNamespace(f.Namespace)}
	if f.Group != nil {
		p.Group = *f.Group
	}
	if f.Scope == ScopeNamespace && f.Namespace == "" {
		p.Scope = RunTimeNamespace
	}
	if f.Name != nil {
		p.Name = *f.Name
		if p.Name == "" {
			p.Name = Nameless
		}
	}
	return p
}

// Validate reports fields that make no permission.
func (f PermissionFields) Validate() error {
	switch {
	case f.Verb == "":
		return errors.New("a permission has no verb")
	case (f.URL == "") == (f.Resource == ""):
		return errors.New("a permission needs either a url or a resource")
	case f.URL == "" && f.Scope != ScopeCluster && f.Scope != ScopeNamespace:
		return fmt.Errorf("a permission's scope is %q, not cluster or namespace", f.Scope)
	case f.Scope == ScopeCluster && f.Namespace != "":
		return fmt.Errorf("a permission's scope is cluster, but it names the namespace %q", f.Namespace)
	}
	return nil
}

// MarshalJSON writes p's Fields. A struct that embeds Permission inherits this method and would
// lose its own fields, so records embed PermissionFields instead.
func (p Permission) MarshalJSON() ([]byte, error) { return json.Marshal(p.Fields()) }

// UnmarshalJSON reads and validates what MarshalJSON wrote.
func (p *Permission) UnmarshalJSON(data []byte) error {
	var fields PermissionFields
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	*p = fields.Permission()
	return fields.Validate()
}
