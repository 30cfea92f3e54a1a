package resolve

import "github.com/cairn-operator/cairn/api/v1alpha1"

// CheckAdoption refuses a spec.adopt that the Account does not allow. Resolve leaves this to its caller, since an
// adoption that is over needs no consent any more, and only the stack shows for certain whether it is.
func CheckAdoption(object *v1alpha1.Resource, account *Account) Obstacles {
	if object.Spec.Adopt == nil || account.Spec == nil || account.Spec.Allow.Adopt {
		return nil
	}
	return Obstacles{*notAllowed("spec.adopt", "the Account %s does not allow adoption; an administrator can set its spec.allow.adopt",
		account.Name)}
}
