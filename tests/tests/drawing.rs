//! Users' text stays text, and the pictures show their steps.

use spillscope_core::allocate::{Algorithm, Options, allocate};
use spillscope_core::regalloc::steps::StepEvent;
use spillscope_core::teach::course::markdown;
use spillscope_core::teach::pictures::Picture;
use spillscope_core::view::text::{Detail, runs};
use spillscope_draw::{panes, teach};

#[test]
fn markup_in_code_stays_text() {
    assert_eq!(
        panes::code(&runs(r#"BL @"<b a='&'>""#, Detail::Compact)),
        "<span class=\"tok-opcode\">BL </span><span class=\"tok-symbol\">@&quot;&lt;b a=&#39;&amp;&#39;&gt;&quot;</span>"
    );
}

#[test]
fn markup_in_a_lesson_stays_text() {
    let text = "<b> **x** `a[i] < *` 2 * 3 * 4 [p](javascript:q)\n\n- [`k`](#a=\"1\"&b=2)\n- *y*";
    assert_eq!(
        teach::prose(&markdown::read(text)),
        "<p>&lt;b&gt; <strong>x</strong> <code>a[i] &lt; *</code> 2 * 3 * 4 p</p><ul><li><button type=\"button\" \
         class=\"action\" data-changes=\"a=&quot;1&quot;&amp;b=2\"><code>k</code></button></li><li><em>y</em></li></ul>"
    );
}

#[test]
fn every_step_has_a_picture_that_names_its_register_and_survives_as_json() {
    let source = include_str!("../../static/lessons/dot.tac");
    for algorithm in Algorithm::ALL {
        let allocation =
            allocate(source, &Options { algorithm, registers: 3, ..Options::default() }).unwrap();
        let allocated = &allocation.functions[0];
        for (index, step) in allocated.steps.iter().enumerate() {
            let picture = Picture::new(allocated, index);
            assert_eq!(
                serde_json::from_str::<Picture>(&serde_json::to_string(&picture).unwrap()).unwrap(),
                picture
            );
            if let StepEvent::Assign { register, .. }
            | StepEvent::Color { register, .. }
            | StepEvent::Reload { register, .. } = &step.event
            {
                let svg = teach::picture(&picture, None);
                assert!(svg.contains(&format!("{register}</text>")), "{algorithm:?}, step {index}");
            }
        }
    }
}
