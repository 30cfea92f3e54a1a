package lanes

import "container/list"

// rota serves tenants in turn, and each tenant's tickets in order.
type rota struct {
	order   list.List // of *tenant
	tenants map[string]*tenant
}

type tenant struct {
	tickets list.List // of *ticket
	place   *list.Element
}

func (r *rota) empty() bool { return r.order.Len() == 0 }

func (r *rota) add(t *ticket) {
	owner := r.tenants[t.Tenant]
	if owner == nil {
		if r.tenants == nil {
			r.tenants = map[string]*tenant{}
		}
		owner = &tenant{}
		owner.place = r.order.PushBack(owner)
		r.tenants[t.Tenant] = owner
	}
	t.place = owner.tickets.PushBack(t)
}

func (r *rota) remove(t *ticket) {
	owner := r.tenants[t.Tenant]
	owner.tickets.Remove(t.place)
	t.place = nil
	if owner.tickets.Len() == 0 {
		r.order.Remove(owner.place)
		delete(r.tenants, t.Tenant)
	}
}

// take returns the next ticket of the first tenant that has room, or nil.
func (r *rota) take(hasRoom func(tenant string) bool) *ticket {
	for place := r.order.Front(); place != nil; place = place.Next() {
		if t := place.Value.(*tenant).tickets.Front().Value.(*ticket); hasRoom(t.Tenant) {
			r.order.MoveToBack(place)
			r.remove(t)
			return t
		}
	}
	return nil
}
