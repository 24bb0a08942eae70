package load

import (
	"go.yaml.in/yaml/v3"

	"leastwise/internal/load/tree"
	"leastwise/internal/snapshot"
)

func (d *decoder) configMap(o object) {
	usual := snapshot.UsualConfigMapName(o.name())
	if usual == "" {
		return
	}
	configMap := &snapshot.ConfigMap{Data: map[string]string{}}
	var document map[string]any
	if key, hasOne := snapshot.ConfigMapDocuments[usual]; hasOne && yaml.Unmarshal([]byte(o.Get("data", key).Text()), &document) != nil {
		document = nil // The controller cannot read it either.
	}
	for _, key := range snapshot.ConfigMapKeys[usual] {
		if value := o.Get("data", key); value.Kind() != tree.Null {
			configMap.Data[key] = value.Text()
		} else if document[key] != nil {
			text, _ := yaml.Marshal(document[key]) // It was just decoded.
			configMap.Data[key] = string(text)
		}
	}
	if usual == o.name() || len(configMap.Data) > 0 {
		d.meta(o, &configMap.Meta)
		d.ConfigMaps = append(d.ConfigMaps, configMap)
	}
}
