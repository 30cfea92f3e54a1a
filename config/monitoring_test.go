package config

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func readYAML(t *testing.T, path string, into any) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(data, into))
}

func TestQueriesNameOnlyReasonsThatTheAPIHas(t *testing.T) {
	type query struct{ Expr string }
	var monitoring struct {
		Groups []struct{ Rules []query }
		Panels []struct{ Targets []query }
	}
	readYAML(t, "monitoring/alerts.yaml", &monitoring)
	readYAML(t, "monitoring/dashboard.json", &monitoring)
	queries := monitoring.Groups[0].Rules
	for _, panel := range monitoring.Panels {
		queries = append(queries, panel.Targets...)
	}
	conditions, err := os.ReadFile("../api/v1alpha1/conditions.go")
	require.NoError(t, err)

	var reasons []string
	matcher := regexp.MustCompile(`reason[=!~]+"([^"]+)"`)
	for _, q := range queries {
		for _, match := range matcher.FindAllStringSubmatch(q.Expr, -1) {
			reasons = append(reasons, strings.Split(match[1], "|")...)
		}
	}
	require.NotEmpty(t, reasons)
	for _, reason := range reasons {
		assert.Contains(t, string(conditions), `"`+reason+`"`)
	}
}

func TestTheChartInstallsTheSameAlerts(t *testing.T) {
	var alerts map[string]any
	readYAML(t, "monitoring/alerts.yaml", &alerts)
	out, err := render(t, "prometheusRule.create=true,prometheusRule.labels.release=prometheus")
	require.NoError(t, err, out)
	rules := decode[unstructured.Unstructured](t, out, "PrometheusRule")
	require.Len(t, rules, 1)
	assert.Equal(t, alerts, rules[0].Object["spec"], "run make generate")
	assert.Equal(t, "prometheus", rules[0].GetLabels()["release"])
}

func TestTheChartRendersWithValuesThatLackTheAlerts(t *testing.T) {
	out, err := render(t, "prometheusRule=null")
	require.NoError(t, err, out)
	assert.NotContains(t, out, "PrometheusRule")
}
