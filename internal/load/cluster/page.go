package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"

	"leastwise/internal/load"
	"leastwise/internal/snapshot"
)

// metadataList has no plain type to fall back on: a server that cannot leave out a Secret's data
// must refuse the request.
const metadataList = ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"

type pageDecoder struct {
	scheme   *runtime.Scheme
	protobuf *protobuf.Serializer
}

func newPageDecoder() *pageDecoder {
	scheme := runtime.NewScheme()
	utilruntime.Must(clientscheme.AddToScheme(scheme))
	utilruntime.Must(metav1.AddMetaToScheme(scheme))
	return &pageDecoder{scheme: scheme, protobuf: protobuf.NewSerializer(scheme, scheme)}
}

// accept asks for protobuf wherever the type is one that this program can decode.
func (d *pageDecoder) accept(source source) string {
	switch {
	case source.metadataOnly:
		return runtime.ContentTypeProtobuf + metadataList + "," + runtime.ContentTypeJSON + metadataList
	case d.scheme.Recognizes(source.groupVersionKind()):
		return runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	default:
		return runtime.ContentTypeJSON
	}
}

// page is one response to a list.
type page struct {
	items []runtime.Object
	next  string
}

// parse reports no detail of a body that it cannot read, because decoders' errors quote the body.
func (d *pageDecoder) parse(body []byte) (*page, error) {
	var decoder runtime.Decoder = d.protobuf
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		decoder = unstructured.UnstructuredJSONScheme
	}
	object, err := runtime.Decode(decoder, body)
	list, isList := object.(metav1.ListInterface)
	if err != nil || !isList {
		return nil, errors.New("the answer to a list is not a Kubernetes list")
	}
	items, err := meta.ExtractList(object)
	return &page{items: items, next: list.GetContinue()}, err
}

// decode hands the items to the decoder that reads files, so that a cluster and its manifests
// cannot be understood differently.
func (p *page) decode(source source, into *snapshot.Objects) error {
	var stream []byte
	for _, item := range p.items {
		text, err := manifest(source, item)
		if err != nil {
			return fmt.Errorf("encoding %s: %w", source, err)
		}
		stream = append(append(stream, text...), '\n')
	}
	objects, err := load.DecodeLive(stream)
	if err != nil {
		return fmt.Errorf("decoding %s: %w", source, err)
	}
	objects.RedactContainers()
	into.Append(objects)
	return nil
}

// manifest returns a listed item as a file would have it.
func manifest(source source, item runtime.Object) ([]byte, error) {
	metadata, err := meta.Accessor(item)
	if err != nil {
		return nil, err
	}
	snapshot.NoteEditor(metadata)
	metadata.SetManagedFields(nil)
	// This annotation repeats the whole object, even in a metadata-only list of Secrets.
	annotations := metadata.GetAnnotations()
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	metadata.SetAnnotations(annotations)
	if source.secretType != "" {
		return json.Marshal(corev1.Secret{
			TypeMeta: metav1.TypeMeta{APIVersion: source.version, Kind: source.kind}, Type: corev1.SecretType(source.secretType),
			ObjectMeta: meta.AsPartialObjectMetadata(metadata).ObjectMeta,
		})
	}
	item.GetObjectKind().SetGroupVersionKind(source.groupVersionKind())
	return json.Marshal(item)
}
