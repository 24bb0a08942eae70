package kustomize

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
	"leastwise/internal/lists"
	"leastwise/internal/load"
	"leastwise/internal/load/contain"
	"leastwise/internal/load/limit"
)

// fileSystem is the disk as Kustomize sees it: every file is checked before Kustomize acts on it.
type fileSystem struct {
	filesys.FileSystem
	// path is the kustomization's folder as the user wrote it, and root its real place.
	path        string
	root        filesys.ConfirmedDir
	allowRemote bool
	memory      *contain.Memory
	overlay     Overlay
	// stopped returns an error once the result is no longer wanted.
	stopped func() error
	// used are the real paths of the files that were read.
	used []string

	// kustomizations holds the folder that each kustomization file, by its real path, is for.
	kustomizations map[string]string
	// read holds the manifests by the name that they are shown with, and order those names.
	read  map[string]load.Stream
	order []string
	// rootText is the root's kustomization with the overlay.
	rootText []byte
	// refusal is kept here because Kustomize takes any failed read for a missing file.
	refusal error
}

func newFileSystem(path string, overlay Overlay, allowRemote bool, memory *contain.Memory) (*fileSystem, error) {
	disk := filesys.MakeFsOnDisk()
	root, err := filesys.ConfirmDir(disk, path)
	if err != nil {
		return nil, diag.Errorf(diag.Position{File: path}, "%w", err)
	}
	return &fileSystem{
		FileSystem: disk, path: path, root: root, allowRemote: allowRemote, memory: memory, overlay: overlay,
		kustomizations: map[string]string{}, read: map[string]load.Stream{},
	}, nil
}

// CleanedAbs sees a kustomization file by its name, before a link resolves to another.
func (f *fileSystem) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	folder, name, err := f.FileSystem.CleanedAbs(path)
	if err == nil && name != "" && load.IsKustomizationFile(path) {
		f.kustomizations[folder.Join(name)] = filepath.Dir(path)
	}
	return folder, name, err
}

func (f *fileSystem) ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	at := diag.Position{File: f.display(path)}
	switch {
	case f.stopped() != nil:
		return nil, f.refuse(f.stopped())
	case err != nil && f.overlay.Resources != nil && path == f.root.Join("kustomization.yaml"):
		return f.kustomization(load.Stream{Name: f.path, Text: []byte("resources: []")}, string(f.root))
	case err != nil || info.IsDir():
		return f.FileSystem.ReadFile(path)
	case !f.mayRead(path):
		return nil, f.refuse(diag.Errorf(at, "the kustomization uses this file, which is outside the repository"))
	case !info.Mode().IsRegular():
		return nil, f.refuse(diag.Errorf(at, "not a regular file"))
	case info.Size() > limit.RenderBytes/4:
		return nil, f.refuse(limit.RenderMemory(at))
	}
	text, err := f.FileSystem.ReadFile(path)
	f.used = append(f.used, load.RealPath(path))
	folder, isKustomization := f.kustomizations[path]
	if f.overlay.Repository != "" && load.KustomizationFile(filepath.Dir(path)) == path {
		folder, isKustomization = filepath.Dir(path), true // Without load restrictions, CleanedAbs is not asked.
	}
	if err != nil || !isKustomization && !load.IsManifestFile(path) {
		return text, err
	}
	stream := load.Stream{Name: f.display(path), Text: text}
	stream.Text, _ = stream.Decoded()
	if err := f.admit(stream); err != nil {
		return nil, f.refuse(err)
	}
	if isKustomization {
		return f.kustomization(stream, folder)
	}
	return stream.Text, nil
}

// mayRead keeps a controller's build inside its repository, and the folders that remote bases are cloned to.
func (f *fileSystem) mayRead(path string) bool {
	realPath := load.RealPath(path)
	if f.overlay.Repository == "" || load.IsWithin(f.overlay.Repository, realPath) {
		return true
	}
	return f.allowRemote && strings.HasPrefix(realPath, filepath.Join(load.RealPath(os.TempDir()), "kustomize-"))
}

func (f *fileSystem) refuse(err error) error {
	if f.refusal == nil {
		f.refusal = err
	}
	return err
}

// display names a file by way of the path that the user wrote.
func (f *fileSystem) display(path string) string {
	relative, err := filepath.Rel(string(f.root), path)
	if err != nil {
		return path
	}
	shown := filepath.Join(f.path, relative)
	if a, b := statOrNil(shown), statOrNil(path); a == nil || b == nil || !os.SameFile(a, b) {
		return path // The user's path leads through a link, from which ".." goes elsewhere.
	}
	return shown
}

func statOrNil(path string) os.FileInfo {
	info, _ := os.Stat(path)
	return info
}

// admit holds a manifest to the limits, which Kustomize has none of, and makes room for it.
func (f *fileSystem) admit(stream load.Stream) error {
	if _, known := f.read[stream.Name]; known {
		return nil
	}
	f.read[stream.Name], f.order = stream, append(f.order, stream.Name)
	if _, err := load.Parse(stream); errors.Is(err, limit.ErrExceeded) {
		return err
	}
	f.memory.Allow(int64(len(stream.Text)) * limit.RenderBytesPerByte)
	return nil
}

// kustomizationTypes are the Go types that an error about a field names.
const kustomizationTypes = "types SecretArgs ConfigMapArgs GeneratorArgs KvPairSources Patch Selector Image Label Replica ReplacementField"

// kustomization checks a kustomization's entries, and has the root record origins.
func (f *fileSystem) kustomization(stream load.Stream, folder string) ([]byte, error) {
	var k types.Kustomization
	if err := k.Unmarshal(stream.Text); err != nil {
		if _, located := load.Parse(stream); located != nil {
			return nil, f.refuse(located)
		}
		return nil, f.refuse(diag.Errorf(diag.Position{File: stream.Name}, "%w", redact.Error(err, append(namesIn(stream.Text), kustomizationTypes)...)))
	}
	isRoot := folder == string(f.root)
	if isRoot {
		f.overlay.applyTo(&k)
	}
	//nolint:staticcheck // Kustomize still follows bases.
	for _, entry := range slices.Concat(k.Resources, k.Bases, k.Components, k.Generators, k.Transformers, k.Validators) {
		if err := f.checkEntry(stream, folder, entry); err != nil {
			return nil, f.refuse(err)
		}
	}
	if err := checkLiterals(stream, &k); err != nil {
		return nil, f.refuse(err)
	}
	if !isRoot {
		return stream.Text, nil
	}
	if !slices.Contains(k.BuildMetadata, types.OriginAnnotations) {
		k.BuildMetadata = append(k.BuildMetadata, types.OriginAnnotations)
	}
	text, err := yaml.Marshal(k)
	if err != nil {
		return nil, f.refuse(fmt.Errorf("%s: %w", stream.Name, redact.Error(err)))
	}
	f.rootText = text
	return text, nil
}

// checkEntry refuses an entry that git would be run for, and places one that leads nowhere.
func (f *fileSystem) checkEntry(kustomization load.Stream, folder, entry string) error {
	isRemote := remoteEntry().MatchString(entry)
	isInline := strings.ContainsAny(entry, "\n{")
	if isRemote && f.allowRemote || !isRemote && (isInline || filepath.IsAbs(entry) || f.Exists(filepath.Join(folder, entry))) {
		return nil
	}
	switch at := placeOf(kustomization, entry); {
	case isRemote:
		return diag.Errorf(at, "%s is remote, and %w", redact.Address(entry), contain.ErrRemote)
	case plainName.MatchString(entry):
		return diag.Errorf(at, "%s does not exist", entry)
	default:
		return diag.Errorf(at, "this entry is not the name of a file or a folder that exists")
	}
}

// checkLiterals places a mistake for which Kustomize would quote all of a generator's values.
func checkLiterals(kustomization load.Stream, k *types.Kustomization) error {
	generators := slices.Concat(
		lists.Map(k.SecretGenerator, func(g types.SecretArgs) types.GeneratorArgs { return g.GeneratorArgs }),
		lists.Map(k.ConfigMapGenerator, func(g types.ConfigMapArgs) types.GeneratorArgs { return g.GeneratorArgs }))
	for _, generator := range generators {
		for i, literal := range generator.LiteralSources {
			if strings.IndexByte(literal, '=') <= 0 {
				return diag.Errorf(placeOf(kustomization, literal), "literal %d of this generator is not written as KEY=VALUE", i+1)
			}
		}
	}
	return nil
}

func placeOf(kustomization load.Stream, entry string) diag.Position {
	at := diag.Position{File: kustomization.Name}
	if before, _, found := bytes.Cut(kustomization.Text, []byte(entry)); found {
		at.Line = bytes.Count(before, []byte("\n")) + 1
	}
	return at
}

// remoteEntry matches every start that Kustomize takes for a URL or a git repository.
var remoteEntry = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(git::|[a-z]+://|[a-z][a-z0-9-]*@|github\.com[/:])`)
})
