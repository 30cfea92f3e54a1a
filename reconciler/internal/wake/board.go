// Package wake remembers what each object's last pass read, and queues the object again when any of that changes.
package wake

import (
	"sync"

	"github.com/cairn-operator/cairn/internal/resolve"
)

// Board knows who reads what. It is safe for concurrent use.
type Board struct {
	enqueue func(resolve.ID)

	mutex   sync.Mutex
	topics  map[Subject]*topic
	readers map[resolve.ID]*reader
}

// topic is a subject that at least one object reads.
type topic struct {
	subject Subject
	// readers holds the number of the last pass in which each one read it.
	readers map[*reader]uint32
}

type reader struct {
	id     resolve.ID
	pass   uint32
	topics []*topic
}

// NewBoard returns an empty board. enqueue must not block, nor use the board.
func NewBoard(enqueue func(resolve.ID)) *Board {
	return &Board{enqueue: enqueue, topics: map[Subject]*topic{}, readers: map[resolve.ID]*reader{}}
}

// Reads is what one pass has read.
type Reads struct {
	board  *Board
	reader *reader
}

// Begin starts a pass. What earlier passes read still wakes the object until End. One object has one pass at a time.
func (b *Board) Begin(id resolve.ID) Reads {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	r := b.readers[id]
	if r == nil {
		r = &reader{id: id}
		b.readers[id] = r
	}
	r.pass++
	return Reads{b, r}
}

// Add must come before the subject is read, or a change in between would be missed.
func (r Reads) Add(subject Subject) {
	b := r.board
	b.mutex.Lock()
	defer b.mutex.Unlock()
	t := b.topics[subject]
	if t == nil {
		t = &topic{subject: subject, readers: map[*reader]uint32{}}
		b.topics[subject] = t
	}
	if _, known := t.readers[r.reader]; !known {
		r.reader.topics = append(r.reader.topics, t)
	}
	t.readers[r.reader] = r.reader.pass
}

// End drops the subjects that this pass did not read again.
func (r Reads) End() {
	b := r.board
	b.mutex.Lock()
	defer b.mutex.Unlock()
	kept := r.reader.topics[:0]
	for _, t := range r.reader.topics {
		if t.readers[r.reader] == r.reader.pass {
			kept = append(kept, t)
			continue
		}
		delete(t.readers, r.reader)
		if len(t.readers) == 0 {
			delete(b.topics, t.subject)
		}
	}
	clear(r.reader.topics[len(kept):])
	r.reader.topics = kept
	if len(kept) == 0 {
		delete(b.readers, r.reader.id)
	}
}

// Forget drops everything that an object has read.
func (b *Board) Forget(id resolve.ID) { b.Begin(id).End() }

// Wake queues objects, whatever they have read.
func (b *Board) Wake(ids ...resolve.ID) {
	for _, id := range ids {
		b.enqueue(id)
	}
}

// Changed queues the readers of subjects.
func (b *Board) Changed(subjects ...Subject) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, subject := range subjects {
		if t := b.topics[subject]; t != nil {
			b.wakeReaders(t)
		}
	}
}

// AllChanged queues the readers of every subject that a filter chooses.
func (b *Board) AllChanged(filter Filter) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for subject, t := range b.topics {
		if filter(subject) {
			b.wakeReaders(t)
		}
	}
}

// IsRead reports whether any object reads a subject that a filter chooses.
func (b *Board) IsRead(filter Filter) bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for subject := range b.topics {
		if filter(subject) {
			return true
		}
	}
	return false
}

func (b *Board) wakeReaders(t *topic) {
	for r := range t.readers {
		b.enqueue(r.id)
	}
}
