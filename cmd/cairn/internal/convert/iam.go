package convert

import (
	"strings"

	"github.com/cairn-operator/cairn/internal/services"
)

// dropIAMDefaults leaves out an empty boundary, and IAM's default path from a new resource. It then gets the Account's,
// as it would in a Blueprint.
func (o *object) dropIAMDefaults() {
	if o.awsType == nil || !hasAccountsPath(o.awsType.Type) {
		return
	}
	isNew := o.Spec.Adopt == nil && !o.live
	for key, value := range o.properties {
		if l, tracked := value.(*leaf); tracked {
			value = l.value
		}
		if strings.EqualFold(key, "PermissionsBoundary") && value == "" || strings.EqualFold(key, "Path") && value == "/" && isNew {
			take(cut(o.properties, key))
		}
	}
}

func hasAccountsPath(awsType string) bool {
	bounded := services.GuardOf(awsType).Bounded
	return bounded != nil && bounded.Path
}

// An IAM path cannot change, and Cairn keeps roles and policies under the Account's.
func (o *object) warnAboutPath() {
	if hasAccountsPath(o.awsType.Type) {
		o.from.note(o.at, "Cairn keeps %s under the Account's rolePath, and a change of path replaces it or its ARN; "+
			"check that they agree before adopting", o.id())
	}
}
