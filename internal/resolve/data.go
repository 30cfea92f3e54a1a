package resolve

import (
	"github.com/cairn-operator/cairn/internal/limits"
	"github.com/cairn-operator/cairn/templates/reference"
)

// keyCost is the room that a key takes in memory beside its text.
const keyCost = 48

// dataReader reads each ConfigMap and Secret of one namespace once, and no more once they pass limits.DataBytes together.
type dataReader struct {
	world     World
	namespace string
	read      map[reference.Reference]map[string]string
	size      int
}

func (r *resolver) newDataReader() *dataReader {
	return &dataReader{world: r.world, namespace: r.Object.Namespace}
}

func (d *dataReader) isPastLimit() bool { return d.size > limits.DataBytes }

func (d *dataReader) get(ref reference.Reference) (map[string]string, error) {
	whole := reference.Reference{Source: ref.Source, Name: ref.Name}
	if data, read := d.read[whole]; read {
		return data, nil
	}
	data, err := d.world.Data(ref.Source, d.namespace, ref.Name)
	if err != nil {
		return nil, err
	}
	for key, value := range data {
		d.size += keyCost + len(key) + len(value)
	}
	if d.read == nil {
		d.read = map[reference.Reference]map[string]string{}
	}
	d.read[whole] = data
	return data, nil
}
