package stored

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// MaxAdoption is how many bytes of a record an adoption's kept values may take.
const MaxAdoption = 2048

// KeptSize is the bytes that one kept value takes in a record.
func KeptSize(path, value string) int { return len("&kept=") + len(url.QueryEscape(path+":"+value)) }

// OmittedSize is the same for an omitted value.
func OmittedSize(path, value string) int { return KeptSize(path, value) + len("omitted") - len("kept") }

// Unread stands, among a record's Unconfirmed, for all the properties of a resource that was imported without a read.
const Unread = "*"

// appendUnconfirmed adds as many as fit.
func appendUnconfirmed(encoded string, unconfirmed map[string]string) string {
	for _, name := range slices.Sorted(maps.Keys(unconfirmed)) {
		if entry := "&unconfirmed=" + url.QueryEscape(name+":"+unconfirmed[name]); len(encoded)+len(entry) <= MaxParameterValue {
			encoded += entry
		}
	}
	return encoded
}

func readAdoption(values url.Values) *v1alpha1.Adoption {
	if !values.Has("adopted") {
		return nil
	}
	adoption := &v1alpha1.Adoption{Written: strings.Fields(values.Get("adopted")), Kept: readPairs(values, "kept")}
	adoption.Omitted = readPairs(values, "omitted")
	if len(adoption.Written) == 0 {
		adoption.Written = nil
	}
	return adoption
}

func writeAdoption(values url.Values, adoption *v1alpha1.Adoption) {
	if adoption == nil {
		return
	}
	values.Set("adopted", strings.Join(adoption.Written, " "))
	writePairs(values, "kept", adoption.Kept)
	writePairs(values, "omitted", adoption.Omitted)
}
