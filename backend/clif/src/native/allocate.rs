//! Gives registers to the steps of a trace, and emits them.
//!
//! The code is straight, so every next use is known: the register to give up is the one that is
//! needed last (Belady's rule). A vector that has a copy in memory, its *home*, leaves for free
//! and is used from there where the instruction allows.

use iced_x86::Code;
use rustc_hash::FxHashMap;

use super::assembler::{Assembler, FmaForm, Operand, REGISTERS, Ymm};
use super::op::{Address, Node, Op, PARTS, Signs, VECTOR_BYTES};
use super::schedule::{Step, Vector};
use crate::dialect::Base;

/// The next use of a vector that has none.
const NEVER: u32 = u32::MAX;

/// A vector that is used again within so many steps is worth a free register.
const SOON: u32 = 3 * PARTS as u32;

/// Emits `steps`. Spills start at `spill_start` in the frame; returns where they end.
pub fn emit(nodes: &[Node], steps: &[Step], spill_start: i32, assembler: &mut Assembler) -> i32 {
    let mut allocator = Allocator {
        assembler,
        vectors: vec![State { register: None, home: None, next_use: NEVER }; nodes.len() * PARTS],
        holders: [0; REGISTERS],
        occupied: 0,
        locked: 0,
        residents: FxHashMap::default(),
        free_slots: Vec::new(),
        spill_end: spill_start,
        now: 0,
    };
    allocator.place_leaves(nodes);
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

#[derive(Clone, Copy)]
struct State {
    register: Option<Ymm>,
    home: Option<Home>,
    /// The next step that reads it, not counting the current one.
    next_use: u32,
}

struct Allocator<'a> {
    assembler: &'a mut Assembler,
    vectors: Vec<State>,
    /// What each occupied register holds.
    holders: [Vector; REGISTERS],
    /// Sets of registers. The locked ones hold arguments of the current step.
    occupied: u16,
    locked: u16,
    /// The vector that was last at home at each address that a store may overwrite.
    residents: FxHashMap<Address, Vector>,
    free_slots: Vec<Address>,
    spill_end: i32,
    now: u32,
}

impl Allocator<'_> {
    fn place_leaves(&mut self, nodes: &[Node]) {
        for (first, node) in (0..).step_by(PARTS).zip(nodes) {
            match node.op {
                Op::Literal(bits) => self.state(first).home = Some(Home::Literal(bits)),
                Op::Memory(address) if node.wide => {
                    for part in 0..PARTS {
                        self.settle(first + part as Vector, address.part(part), true);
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
            self.locked |= self.state(arg).register.map_or(0, Ymm::bit);
        }
        match step.op {
            Op::Unary(code, immediate) => {
                let a = self.operand(args[0]);
                let result = self.define(step);
                self.assembler.instruction(code, &[result.into(), a], immediate);
            }
            Op::Binary(code, immediate) => self.binary(step, code, immediate, [args[0], args[1]]),
            Op::Commutative(code) => {
                let order = self.memory_last([args[0], args[1]]);
                self.binary(step, code, None, order);
            }
            Op::Shift(code, count) => {
                let a = self.register(args[0]);
                let result = self.define(step);
                self.assembler.instruction(code, &[result.into(), a.into()], Some(count));
            }
            Op::RoundToHalf => {
                let a = self.register(args[0]);
                let result = self.define(step);
                self.assembler.round_to_half(result, a);
            }
            Op::Fma(signs) => self.fma(step, signs),
            Op::Blend => {
                let (mask, b) = (self.register(args[0]), self.register(args[2]));
                let a = self.operand(args[1]);
                let result = self.define(step);
                self.assembler.blend(result, mask, a, b);
            }
            Op::Store(address) => self.store(step, address.part(step.part()), wide),
            Op::LoadElement(address) => {
                let source = self.element(address.part(step.part()), args.first());
                let result = self.define(step);
                self.assembler.load(result, source, wide);
            }
            Op::StoreElement(address) => {
                let value = self.register(args[0]);
                let target = self.element(address.part(step.part()), args.get(1));
                self.assembler.store(target, value, wide);
                self.release(step);
            }
            Op::Exit { if_any, target } => {
                let condition = self.register(args[0]);
                self.assembler.branch(condition, if_any, target);
                self.release(step);
            }
            Op::Literal(_) | Op::Memory(_) => unreachable!("leaves are not scheduled"),
        }
        self.now += 1;
    }

    fn binary(&mut self, step: &Step, code: Code, immediate: Option<u8>, [a, b]: [Vector; 2]) {
        let a = self.register(a);
        let b = self.operand(b);
        let result = self.define(step);
        self.assembler.instruction(code, &[result.into(), a.into(), b], immediate);
    }

    /// Orders two interchangeable arguments so that the better memory operand is the second.
    fn memory_last(&self, [a, b]: [Vector; 2]) -> [Vector; 2] {
        let merit = |vector: Vector| match self.vectors[vector as usize] {
            State { register: Some(_), .. } | State { home: Some(Home::Scalar(_)), .. } => 0,
            State { next_use, .. } => next_use,
        };
        if merit(a) > merit(b) { [b, a] } else { [a, b] }
    }

    /// The instruction overwrites one of its arguments: one that is not needed again, if possible.
    fn fma(&mut self, step: &Step, signs: Signs) {
        let args = step.args();
        let cost = |&index: &usize| {
            let State { register, next_use, .. } = self.vectors[args[index] as usize];
            match (register, next_use) {
                (Some(_), NEVER) => (0, 0),
                (None, _) => (1, NEVER - next_use),
                (Some(_), _) => (2, NEVER - next_use),
            }
        };
        let overwritten = [2, 0, 1].into_iter().min_by_key(cost).expect("three arguments");
        let others = [[args[1], args[2]], [args[0], args[2]], [args[0], args[1]]][overwritten];
        let [second, third] = self.memory_last(others);
        let form = match (overwritten, second == others[0]) {
            (2, _) => FmaForm::Addend,
            (_, true) => FmaForm::FactorThenAddend,
            (_, false) => FmaForm::AddendThenFactor,
        };
        let second = self.register(second);
        let third = self.operand(third);
        let result = self.expendable_copy(args[overwritten]);
        self.assembler.fma(form, signs, [result.into(), second.into(), third]);
        self.release(step);
        self.assign(step.result, result);
    }

    /// A register with the value of `vector` that may be overwritten.
    fn expendable_copy(&mut self, vector: Vector) -> Ymm {
        match *self.state(vector) {
            State { register: Some(register), next_use: NEVER, .. } => register,
            _ => {
                let copy = self.vacant();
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
        self.assembler.store(Operand::Memory(address), value, wide);
        self.settle(vector, address, wide);
        self.release(step);
    }

    fn element(&mut self, address: Address, index: Option<&Vector>) -> Operand {
        let Some(&index) = index else { return Operand::Memory(address) };
        let index = self.register(index);
        self.assembler.indexed(address, index)
    }

    /// `vector` in a register or in memory, whichever is better.
    fn operand(&mut self, vector: Vector) -> Operand {
        let State { register, home, next_use } = *self.state(vector);
        // One more register has to stay free, for the result.
        let worth_a_register = next_use - self.now <= SOON && self.occupied.count_zeros() > 1;
        match home {
            _ if register.is_some() || worth_a_register => self.register(vector).into(),
            Some(Home::Literal(bits)) => Operand::Literal(bits),
            Some(Home::Vector(address) | Home::Spill(address)) => Operand::Memory(address),
            _ => self.register(vector).into(),
        }
    }

    /// `vector` in a register, which stays locked for this step.
    fn register(&mut self, vector: Vector) -> Ymm {
        let register = self.state(vector).register.unwrap_or_else(|| {
            let register = self.vacant();
            self.fetch(register, vector);
            self.assign(vector, register);
            register
        });
        self.locked |= register.bit();
        register
    }

    fn fetch(&mut self, target: Ymm, vector: Vector) {
        let State { register, home, .. } = *self.state(vector);
        let (source, wide) = match (register, home) {
            (Some(register), _) => (register.into(), true),
            (_, Some(Home::Literal(bits))) => (Operand::Literal(bits), true),
            (_, Some(Home::Vector(address) | Home::Spill(address))) => {
                (Operand::Memory(address), true)
            }
            (_, Some(Home::Scalar(address))) => (Operand::Memory(address), false),
            (None, None) => unreachable!("a live vector is in a register or at home"),
        };
        self.assembler.load(target, source, wide);
    }

    /// The register for the result of `step`, which may be one that it reads.
    fn define(&mut self, step: &Step) -> Ymm {
        // Dead arguments keep their spill slots until any eviction is done: they are yet to be read.
        step.args().iter().for_each(|&arg| self.release_register(arg));
        self.locked = 0;
        let register = self.vacant();
        self.release(step);
        self.assign(step.result, register);
        self.release_register(step.result);
        register
    }

    fn assign(&mut self, vector: Vector, register: Ymm) {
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
            self.occupied &= !self.state(vector).register.take().map_or(0, Ymm::bit);
        }
    }

    /// An empty register, made so if there is none.
    fn vacant(&mut self) -> Ymm {
        if self.occupied != u16::MAX {
            return Ymm::new(self.occupied.trailing_ones() as usize);
        }
        // A vector without a home costs a store as well as a load, so it has to be further away.
        let distance = |register: &Ymm| {
            let state = &self.vectors[self.holders[register.index()] as usize];
            (state.next_use - self.now).saturating_mul(if state.home.is_some() { 4 } else { 1 })
        };
        let unlocked =
            (0..REGISTERS).map(Ymm::new).filter(|register| self.locked & register.bit() == 0);
        let register = unlocked.max_by_key(distance).expect("a step locks few registers");
        let vector = self.holders[register.index()];
        if self.state(vector).home.is_none() {
            let slot = self.spill_slot();
            self.assembler.store(Operand::Memory(slot), register, true);
            self.state(vector).home = Some(Home::Spill(slot));
        }
        self.state(vector).register = None;
        self.occupied &= !register.bit();
        register
    }

    fn spill_slot(&mut self) -> Address {
        self.free_slots.pop().unwrap_or_else(|| {
            self.spill_end += VECTOR_BYTES;
            Address { base: Base::Frame, offset: self.spill_end - VECTOR_BYTES }
        })
    }

    fn state(&mut self, vector: Vector) -> &mut State {
        &mut self.vectors[vector as usize]
    }
}
