//! The worker's side of the protocol.

use std::collections::BTreeMap;

use reactive_graph::computed::ArcMemo;
use reactive_graph::graph::untrack;
use reactive_graph::owner::Owner;
use reactive_graph::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use crate::protocol::{self, Demand, Reply, Request, WatchId};
use crate::{Model, Shared, job, questions};

struct Server {
    model: Model,
    standing: BTreeMap<WatchId, Standing>,
}

/// A question that is answered again whenever something that its answer read has changed.
struct Standing {
    answer: ArcMemo<Vec<u8>>,
    sent: Vec<u8>,
}

/// Answers the page for as long as this worker lives.
pub fn serve() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        post(&Reply::Panicked(panic.to_string()));
    }));
    spillscope_core::engine::supply_tables(crate::supplier::fetch_table);
    let owner = Shared::new(Owner::new());
    let mut server = Server { model: owner.with(Model::new), standing: BTreeMap::new() };
    let listener = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        post(&owner.with(|| untrack(|| server.reply(protocol::unpack(event.data())))));
    });
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
}

/// Tells the page what may take a while.
pub fn announce(stage: String) {
    post(&Reply::Stage(stage));
}

pub fn post(reply: &Reply) {
    _ = scope().post_message(&protocol::pack(reply));
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

impl Server {
    fn reply(&mut self, request: Request) -> Reply {
        let model = self.model;
        if let Some(change) = request.change {
            model.follow(change);
        }
        job::begin_turn(matches!(request.demand, Demand::Advance));
        match request.demand {
            Demand::Answer(question) => return Reply::Answer(questions::answer(&question, &model)),
            Demand::Refresh(questions) => {
                for (id, question) in questions {
                    self.standing.remove(&id);
                    let Some(question) = question else { continue };
                    let answer = ArcMemo::new(move |_| questions::answer(&question, &model));
                    self.standing.insert(id, Standing { answer, sent: Vec::new() });
                }
            }
            Demand::Advance => {}
        }
        let mut answers = Vec::new();
        for (&id, standing) in &mut self.standing {
            let answer = standing.answer.read();
            if *answer != standing.sent {
                standing.sent.clone_from(&answer);
                answers.push((id, standing.sent.clone()));
            }
        }
        Reply::Refreshed { answers, has_jobs: job::are_unfinished() }
    }
}
