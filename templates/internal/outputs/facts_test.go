package outputs

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/services"
	"github.com/cairn-operator/cairn/internal/stored"
	"github.com/cairn-operator/cairn/templates/internal/draft"
	"github.com/cairn-operator/cairn/templates/internal/problem"
	"github.com/cairn-operator/cairn/templates/internal/scope"
)

// settings between them turn on every output that has a condition. A type takes those that it has a property for.
var settings = []map[string]any{
	{},
	{
		"Engine": "redis", "ClusterMode": "enabled", "VpcEndpointType": "Interface", "SubnetIds": []any{"a"},
		"ManageMasterUserPassword": true, "EnableIAMDatabaseAuthentication": true, "EngineFamily": "MYSQL",
	},
	{
		"Engine": "memcached", "StreamSpecification": "x", "WebsiteConfiguration": "x", "StageName": "x",
		"Name": "x", "DBName": "x", "DatabaseName": "x",
	},
}

func draftWith(schema *catalog.Type, given map[string]any) *draft.Template {
	object := &v1alpha1.Resource{}
	object.Spec.AllowFrom = []v1alpha1.Source{{Service: "sns.amazonaws.com"}}
	t := draft.New(scope.New(object, "", nil, schema), &problem.List{})
	for _, field := range schema.Properties.Fields {
		if value, set := given[field.Name]; set {
			t.Main.Properties[field.Name] = value
		} else if field.Required {
			t.Main.Properties[field.Name] = "x"
		}
	}
	return t
}

func TestEveryOutputReadsAttributesThatExist(t *testing.T) {
	for _, kind := range services.Kinds(func(*services.Type) bool { return true }) {
		schema, _ := catalog.ByKind(kind)
		// The tests of grants cover the keys, which read no attribute.
		seen := map[string]bool{services.EncryptionKey: true, services.MasterSecretKey: true}
		for _, given := range settings {
			template := draftWith(schema, given)
			AddDefaults(template)
			for key, value := range template.Outputs {
				seen[key] = true
				assert.NotNil(t, value, "%s %s", kind, key)
			}
			for _, name := range attributesRead(template)[stored.MainResource] {
				attribute, exists := schema.Attribute(name)
				assert.True(t, exists && attribute.Form != catalog.AttributeComplex, "%s cannot output %s", kind, name)
			}
		}
		own := services.OfKind(kind)
		for _, o := range own.Outputs {
			assert.True(t, seen[o.Key], "%s never gave %s: it is a credential, or settings needs its condition", kind, o.Key)
		}
		if own.ARN.None || own.ARN.Value != nil {
			assert.Equal(t, !own.ARN.None, seen[scope.OutputARN], kind)
		}
	}
}
