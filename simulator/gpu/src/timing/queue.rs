//! What lies between two units.

use super::port::{Cycle, NEVER};

/// Items that leave in order, each no earlier than its time.
///
/// Items are built and read where they lie. A copy of one that has just been built would stall the
/// host for longer than most units take for a step.
#[derive(Debug)]
pub struct Queue<T> {
    /// A ring whose length is a power of two, with each item at its number. It always has a vacant
    /// place, and the time of those is [`NEVER`].
    places: Vec<(Cycle, Option<T>)>,
    /// The numbers of the first item, and of the next to come.
    first: usize,
    end: usize,
    front: Cycle,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { places: vec![(NEVER, None)], first: 0, end: 0, front: NEVER }
    }
}

impl<T> Queue<T> {
    #[inline(always)]
    fn index(&self, number: usize) -> usize {
        number & (self.places.len() - 1)
    }

    #[inline(always)]
    fn place_mut(&mut self, number: usize) -> &mut (Cycle, Option<T>) {
        let index = self.index(number);
        &mut self.places[index]
    }

    #[cold]
    fn grow(&mut self) {
        let room = 2 * self.places.len();
        self.places.resize_with(room, || (NEVER, None));
        (self.first..self.end)
            .for_each(|number| self.places.swap(number % (room / 2), number % room));
    }

    /// Adds an item, and returns its number. With [`NEVER`], it waits for [`Self::complete`].
    #[inline(always)]
    pub fn push(&mut self, ready: Cycle, item: impl FnOnce() -> T) -> usize {
        if self.len() + 1 == self.places.len() {
            self.grow();
        }
        let number = self.end;
        self.end += 1;
        self.complete(number, ready);
        // The place is vacant, so there is nothing to drop.
        std::mem::forget(self.place_mut(number).1.replace(item()));
        number
    }

    /// The number that the next item gets.
    pub fn next_number(&self) -> usize {
        self.end
    }

    #[inline(always)]
    pub fn complete(&mut self, number: usize, ready: Cycle) {
        self.place_mut(number).0 = ready;
        self.front = if number == self.first { ready } else { self.front };
    }

    /// When the first item may leave.
    #[inline(always)]
    pub fn ready_at(&self) -> Cycle {
        self.front
    }

    #[inline(always)]
    pub fn front(&self) -> Option<&T> {
        self.places[self.index(self.first)].1.as_ref()
    }

    /// The first item, which a unit that has woken always has.
    #[inline(always)]
    pub fn front_mut(&mut self) -> &mut T {
        self.place_mut(self.first).1.as_mut().expect("a unit wakes only when it has an item")
    }

    /// The item after so many others, and when it may leave.
    #[inline(always)]
    pub fn get(&self, place: usize) -> Option<(Cycle, &T)> {
        let (ready, item) = &self.places[self.index(self.first + place)];
        Some((*ready, item.as_ref().filter(|_| place < self.len())?))
    }

    /// Lets an item pass those before it. That renumbers them.
    #[inline(always)]
    pub fn bring_forward(&mut self, place: usize) {
        for number in (self.first..self.first + place).rev() {
            let (earlier, later) = (self.index(number), self.index(number + 1));
            self.places.swap(earlier, later);
            self.front = self.places[earlier].0;
        }
    }

    /// Drops the first item.
    #[inline(always)]
    pub fn advance(&mut self) {
        let place = self.place_mut(self.first);
        place.0 = NEVER;
        place.1 = None;
        self.first += 1;
        self.front = self.places[self.index(self.first)].0;
    }

    #[inline(always)]
    pub fn pop(&mut self) -> T {
        let item = self.place_mut(self.first).1.take();
        self.advance();
        item.expect("a unit wakes only when it has an item")
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.end - self.first
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.end == self.first
    }
}

#[test]
fn items_keep_their_order_and_numbers_as_it_grows() {
    let mut queue = Queue::default();
    for round in 0..50 {
        let numbers = [0, 1, 2].map(|at| queue.push(NEVER, || 3 * round + at));
        assert_eq!((numbers[0], queue.ready_at()), (3 * round, NEVER));
        queue.complete(round, 7);
        assert_eq!((queue.ready_at(), queue.pop()), (7, round));
    }
    queue.complete(52, 9);
    queue.bring_forward(2);
    assert_eq!((queue.ready_at(), queue.len(), queue.get(100)), (9, 100, None));
    assert_eq!([queue.pop(), queue.pop(), queue.pop(), queue.pop()], [52, 50, 51, 53]);
}
