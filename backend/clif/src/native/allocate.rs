//! Gives registers to the steps of a trace, and emits them.
//!
//! The code is straight, so every next use is known: the register to give up is the one that is
//! needed last (Belady's rule). A vector that has a copy in memory, its *home*, leaves for free
//! and is used from there where the instruction allows.

use bit_iter::BitIter;
use iced_x86::Mnemonic;
use rustc_hash::FxHashMap;

use super::assembler::{Assembler, Operand};
use super::op::{Address, Node, Op};
use super::schedule::{Step, Vector};
use super::target::{MOST_PARTS, Register, RegisterSet, Target};
use crate::dialect::Base;

/// The next use of a vector that has none.
const NEVER: u32 = u32::MAX;

/// A vector that is used again within so many steps is worth a free register.
const SOON: u32 = 12;

/// Emits `steps`. Spills start at `spill_start` in the frame; returns where they end.
pub fn emit(nodes: &[Node], steps: &[Step], spill_start: i32, assembler: &mut Assembler) -> i32 {
    let mut allocator = Allocator {
        target: assembler.target,
        assembler,
        nodes,
        vectors: vec![
            State { register: None, home: None, next_use: NEVER };
            nodes.len() * MOST_PARTS
        ],
        holders: [0; Register::COUNT],
        occupied: 0,
        locked: 0,
        residents: FxHashMap::default(),
        free_slots: Vec::new(),
        spill_end: spill_start,
        now: 0,
    };
    allocator.place_leaves();
    let later_uses = allocator.find_uses(steps);
    for (step, later) in steps.iter().zip(later_uses) {
        let node = &nodes[step.node()];
        allocator.assembler.set_line(node.line);
        allocator.step(step, node.wide, later);
    }
    allocator.spill_end
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Literal(u32),
    Vector(Address),
    /// One lane, which has to be broadcast.
    Scalar(Address),
    Spill(Address),
}

impl Home {
    fn operand(self) -> Operand {
        match self {
            Self::Literal(bits) => Operand::Literal(bits),
            Self::Vector(address) | Self::Spill(address) => address.into(),
            Self::Scalar(address) => Operand::from(address).broadcast(),
        }
    }
}

#[derive(Clone, Copy)]
struct State {
    register: Option<Register>,
    home: Option<Home>,
    /// The next step that reads it, not counting the current one.
    next_use: u32,
}

struct Allocator<'a> {
    target: Target,
    assembler: &'a mut Assembler,
    nodes: &'a [Node],
    vectors: Vec<State>,
    /// What each occupied register holds.
    holders: [Vector; Register::COUNT],
    occupied: RegisterSet,
    /// The registers that hold arguments of the current step.
    locked: RegisterSet,
    /// The vector that was last at home at each address that a store may overwrite.
    residents: FxHashMap<Address, Vector>,
    free_slots: Vec<Address>,
    spill_end: i32,
    now: u32,
}

impl Allocator<'_> {
    fn place_leaves(&mut self) {
        for (first, node) in (0..).step_by(MOST_PARTS).zip(self.nodes) {
            match node.op {
                Op::Literal(bits) => self.state(first).home = Some(Home::Literal(bits)),
                Op::Memory(address) if node.wide => {
                    for part in 0..self.target.parts() {
                        self.settle(first + part as Vector, address.part(part, self.target), true);
                    }
                }
                Op::Memory(address) => self.settle(first, address, false),
                _ => {}
            }
        }
    }

    /// Notes that `address` holds `vector`.
    fn settle(&mut self, vector: Vector, address: Address, wide: bool) {
        let home = if wide { Home::Vector(address) } else { Home::Scalar(address) };
        self.state(vector).home.get_or_insert(home);
        if address.base == Base::Frame {
            self.residents.insert(address, vector);
        }
    }

    /// Sets each vector's first use. Returns, for each argument of each step, the use after it.
    fn find_uses(&mut self, steps: &[Step]) -> Vec<[u32; 3]> {
        let mut later_uses = vec![[NEVER; 3]; steps.len()];
        for (time, (step, later)) in steps.iter().zip(&mut later_uses).enumerate().rev() {
            for (later, &arg) in later.iter_mut().zip(step.args()) {
                *later = self.state(arg).next_use;
            }
            step.args().iter().for_each(|&arg| self.state(arg).next_use = time as u32);
        }
        later_uses
    }

    fn step(&mut self, step: &Step, wide: bool, later_uses: [u32; 3]) {
        let args = step.args();
        for (&arg, later) in args.iter().zip(later_uses) {
            self.state(arg).next_use = later;
            self.locked |= self.state(arg).register.map_or(0, Register::bit);
        }
        match step.op {
            Op::Unary(mnemonic, immediate) => {
                let a = self.operand(args[0]);
                let result = self.define(step);
                self.assembler.compute(mnemonic, &[result.into(), a], immediate);
            }
            Op::Binary(mnemonic, immediate) => {
                self.binary(step, mnemonic, immediate, [args[0], args[1]])
            }
            Op::Commutative(mnemonic) => {
                let (a, b) = (args[0], args[1]);
                let order = if self.merit(a) > self.merit(b) { [b, a] } else { [a, b] };
                self.binary(step, mnemonic, None, order);
            }
            Op::Shift(mnemonic, count) => {
                let a = self.register(args[0]);
                let result = self.define(step);
                self.assembler.compute(mnemonic, &[result.into(), a.into()], Some(count));
            }
            Op::RoundToHalf => {
                let a = self.register(args[0]);
                let result = self.define(step);
                self.assembler.round_to_half(result, a);
            }
            Op::Fma(signs) => self.overwriting(step, |assembler, order, operands| {
                assembler.fma(signs, order, operands)
            }),
            Op::BitSelect => self.overwriting(step, Assembler::bit_select),
            Op::Blend => {
                let (mask, b) = (self.register(args[0]), self.register(args[2]));
                let a = self.operand(args[1]);
                let result = self.define(step);
                self.assembler.blend(result, mask, a, b);
            }
            Op::Store(address) => self.store(step, address.part(step.part(), self.target), wide),
            Op::LoadElement(address) => {
                let source = self.element(address.part(step.part(), self.target), args.first());
                let result = self.define(step);
                self.assembler.load(result, if wide { source } else { source.broadcast() });
            }
            Op::StoreElement(address) => {
                let value = self.register(args[0]);
                let target = self.element(address.part(step.part(), self.target), args.get(1));
                self.assembler.store(target, value, wide);
                self.release(step);
            }
            Op::Exit { if_any, target } => {
                let conditions = [args[0], args[1]].map(|arg| self.register(arg));
                self.assembler.branch(conditions, if_any, target);
                self.release(step);
            }
            Op::Literal(_) | Op::Memory(_) => unreachable!("leaves are not scheduled"),
        }
        self.now += 1;
    }

    fn binary(
        &mut self,
        step: &Step,
        mnemonic: Mnemonic,
        immediate: Option<u8>,
        [a, b]: [Vector; 2],
    ) {
        let a = self.register(a);
        let b = self.operand(b);
        let result = self.define(step);
        self.assembler.compute(mnemonic, &[result.into(), a.into(), b], immediate);
    }

    /// How well an argument does as the one that may be in memory.
    fn merit(&self, vector: Vector) -> u32 {
        match self.vectors[vector as usize] {
            State { register: Some(_), .. } => 0,
            State { home: Some(Home::Scalar(_)), .. } if !self.target.broadcasts() => 0,
            State { next_use, .. } => next_use,
        }
    }

    /// Emits an instruction that takes its three arguments in any order, and overwrites the first:
    /// one that is not needed again, if possible. `emit` is told which argument each operand is.
    fn overwriting(
        &mut self,
        step: &Step,
        emit: impl FnOnce(&mut Assembler, [usize; 3], [Operand; 3]),
    ) {
        let args = step.args();
        let cost = |&[first, ..]: &[usize; 3]| {
            let State { register, next_use, .. } = self.vectors[args[first] as usize];
            match (register, next_use) {
                (Some(_), NEVER) => (0, 0),
                (None, _) => (1, NEVER - next_use),
                (Some(_), _) => (2, NEVER - next_use),
            }
        };
        let orders = [[2, 0, 1], [0, 1, 2], [1, 0, 2]];
        let mut order = orders.into_iter().min_by_key(cost).expect("three arguments");
        if self.merit(args[order[1]]) > self.merit(args[order[2]]) {
            order.swap(1, 2);
        }
        let second = self.register(args[order[1]]);
        let third = self.operand(args[order[2]]);
        let result = self.expendable_copy(args[order[0]]);
        emit(self.assembler, order, [result.into(), second.into(), third]);
        self.release(step);
        self.assign(step.result, result);
    }

    /// A register with the value of `vector` that may be overwritten.
    fn expendable_copy(&mut self, vector: Vector) -> Register {
        match *self.state(vector) {
            State { register: Some(register), next_use: NEVER, .. } => register,
            _ => {
                let copy = self.vacant(vector);
                self.fetch(copy, vector);
                copy
            }
        }
    }

    fn store(&mut self, step: &Step, address: Address, wide: bool) {
        let vector = step.args()[0];
        let value = self.register(vector);
        if let Some(&old) = self.residents.get(&address)
            && old != vector
            && self.state(old).next_use != NEVER
            && let Some(Home::Vector(home) | Home::Scalar(home)) = self.state(old).home
            && home == address
        {
            self.register(old);
            self.state(old).home = None;
        }
        self.assembler.store(address.into(), value, wide);
        self.settle(vector, address, wide);
        self.release(step);
    }

    fn element(&mut self, address: Address, index: Option<&Vector>) -> Operand {
        let Some(&index) = index else { return address.into() };
        let index = self.register(index);
        self.assembler.indexed(address, index)
    }

    /// `vector` in a register or in memory, whichever is better.
    fn operand(&mut self, vector: Vector) -> Operand {
        let State { register, home, next_use } = *self.state(vector);
        // One more register has to stay free, for the result.
        let is_roomy = (self.target.registers(false) & !self.occupied).count_ones() > 1;
        let worth_a_register = next_use - self.now <= SOON && is_roomy;
        match home {
            _ if register.is_some() || self.is_mask(vector) => self.register(vector).into(),
            Some(home @ (Home::Literal(_) | Home::Scalar(_))) if self.target.broadcasts() => {
                home.operand()
            }
            Some(Home::Scalar(_)) | None => self.register(vector).into(),
            Some(_) if worth_a_register => self.register(vector).into(),
            Some(home) => home.operand(),
        }
    }

    /// `vector` in a register, which stays locked for this step.
    fn register(&mut self, vector: Vector) -> Register {
        let register = self.state(vector).register.unwrap_or_else(|| {
            let register = self.vacant(vector);
            self.fetch(register, vector);
            self.assign(vector, register);
            register
        });
        self.locked |= register.bit();
        register
    }

    fn fetch(&mut self, target: Register, vector: Vector) {
        let State { register, home, .. } = *self.state(vector);
        let source = register.map(Operand::from).or(home.map(Home::operand));
        self.assembler.load(target, source.expect("a live vector is in a register or at home"));
    }

    /// The register for the result of `step`, which may be one that it reads.
    fn define(&mut self, step: &Step) -> Register {
        // Dead arguments keep their spill slots until any eviction is done: they are yet to be read.
        step.args().iter().for_each(|&arg| self.release_register(arg));
        self.locked = 0;
        let register = self.vacant(step.result);
        self.release(step);
        self.assign(step.result, register);
        self.release_register(step.result);
        register
    }

    fn assign(&mut self, vector: Vector, register: Register) {
        self.state(vector).register = Some(register);
        self.holders[register.index()] = vector;
        self.occupied |= register.bit();
    }

    /// Frees what the dead arguments of `step` held.
    fn release(&mut self, step: &Step) {
        for &arg in step.args() {
            self.release_register(arg);
            if let State { home: Some(Home::Spill(slot)), next_use: NEVER, .. } = *self.state(arg) {
                self.free_slots.push(slot);
                self.state(arg).home = None;
            }
        }
        self.locked = 0;
    }

    fn release_register(&mut self, vector: Vector) {
        if self.state(vector).next_use == NEVER {
            self.occupied &= !self.state(vector).register.take().map_or(0, Register::bit);
        }
    }

    /// An empty register of the kind that `vector` needs, made so if there is none.
    fn vacant(&mut self, vector: Vector) -> Register {
        let suitable = self.target.registers(self.is_mask(vector));
        if let Some(free) = BitIter::from(suitable & !self.occupied).next() {
            return Register::new(free);
        }
        // A vector without a home costs a store as well as a load, so it has to be further away.
        let distance = |register: &Register| {
            let state = &self.vectors[self.holders[register.index()] as usize];
            (state.next_use - self.now).saturating_mul(if state.home.is_some() { 4 } else { 1 })
        };
        let unlocked = BitIter::from(suitable & !self.locked).map(Register::new);
        let register = unlocked.max_by_key(distance).expect("a step locks few registers");
        let vector = self.holders[register.index()];
        if self.state(vector).home.is_none() {
            let slot = self.spill_slot();
            self.assembler.store(slot.into(), register, true);
            self.state(vector).home = Some(Home::Spill(slot));
        }
        self.state(vector).register = None;
        self.occupied &= !register.bit();
        register
    }

    fn spill_slot(&mut self) -> Address {
        self.free_slots.pop().unwrap_or_else(|| {
            self.spill_end += self.target.vector_bytes();
            Address { base: Base::Frame, offset: self.spill_end - self.target.vector_bytes() }
        })
    }

    fn is_mask(&self, vector: Vector) -> bool {
        self.nodes[vector as usize / MOST_PARTS].is_mask
    }

    fn state(&mut self, vector: Vector) -> &mut State {
        &mut self.vectors[vector as usize]
    }
}
