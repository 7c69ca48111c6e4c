//! The registers that a GPU kernel needs, against those that each occupancy allows.

use serde::Serialize;

use super::{Cell, Known, Pressure, Saving, SlotCost, Storage, Summary, Table, counted};

/// An allocator loses some registers to alignment and scheduling, so advice leaves one in this many spare.
const SLACK: u32 = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "OccupancySteps"))]
pub struct Steps {
    /// The class of registers that is counted.
    pub class: &'static str,
    /// `wave` or `warp`.
    pub noun: &'static str,
    /// What the kernel takes as it is.
    pub used: u32,
    /// What it would take with the spilled values in registers too.
    pub needed: u32,
    /// Highest occupancy first.
    pub steps: Vec<Step>,
    /// If it spills: what it needs, and the setting that allows as much.
    pub advice: Option<String>,
    /// The registers that are taken and hold no value.
    #[serde(skip)]
    pub reserved: u32,
    /// Another class that comes out of the same registers.
    #[serde(skip)]
    pub sharing: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "OccupancyStep"))]
pub struct Step {
    pub waves: u32,
    /// The most with which that many run.
    pub registers: u32,
    /// What to write on the kernel so that the compiler aims for this step.
    pub setting: String,
}

impl Steps {
    /// Adds what the kernel needs. If it spills, fewer registers than it has would not raise its occupancy
    /// but spill more, so the summary is put right.
    pub(super) fn against(
        mut self,
        pressure: &[Pressure],
        slots: &[SlotCost],
        summary: &mut Summary,
    ) -> Option<Self> {
        summary.spill_instructions().get()?;
        let own = pressure.iter().find(|each| each.class == self.class)?;
        let peak = own.peak.position as usize;
        if own.spilled_registers.iter().all(|&spilled| spilled == 0) {
            return Some(Self { needed: self.used, ..self });
        }
        let sharing = pressure.iter().find(|each| Some(each.class) == self.sharing);
        // Values that are spilled to the other class are counted with their own.
        let parked: u32 =
            slots.iter().filter(|slot| slot.storage == Storage::Register).map(|slot| slot.bytes / 4).sum();
        let shared = sharing
            .and_then(|other| other.registers.iter().max())
            .map_or(0, |most| most.saturating_sub(parked));
        self.needed = own.registers[peak] + own.spilled_registers[peak] + self.reserved + shared;
        self.advice = self.advise();

        let (class, needed) = (self.class, self.needed.max(self.used));
        if let Some(Known::Stated(occupancy) | Known::Inferred(occupancy)) = &mut summary.occupancy
            && occupancy.savings.iter().any(|saving| saving.class == class)
            && let Some(next) = self.steps.iter().rfind(|step| step.waves > occupancy.waves)
        {
            let registers = needed.saturating_sub(next.registers);
            occupancy.savings.retain(|saving| saving.class != class);
            occupancy.savings.insert(0, Saving { class, registers });
            occupancy.explanation = format!(
                "It spills already. With the spilled values it needs {}, which is {registers} more than {} allow.",
                counted(needed as usize, class),
                counted(next.waves as usize, self.noun)
            );
        }
        Some(self)
    }

    /// The first step that has room for this many registers.
    fn step_for(&self, registers: u32) -> Option<&Step> {
        self.steps.iter().find(|step| step.registers >= registers)
    }

    /// The step at which the kernel should no longer spill.
    pub fn advised(&self) -> Option<&Step> {
        self.step_for(self.needed + self.needed / SLACK)
    }

    fn advise(&self) -> Option<String> {
        let now = self.step_for(self.used)?;
        let waves = |step: &Step| counted(step.waves as usize, self.noun);
        let allow = |step: &Step| {
            format!("{} {} {}", waves(step), if step.waves == 1 { "allows" } else { "allow" }, step.registers)
        };
        let needs = format!("It needs {}", counted(self.needed as usize, self.class));
        Some(match self.advised() {
            Some(fitting) if fitting.waves < now.waves => {
                format!(
                    "{needs}; your {}, and {} would fit: `{}`.",
                    allow(now),
                    waves(fitting),
                    fitting.setting
                )
            }
            Some(_) => format!(
                "{needs}, and your {}: a limit on registers holds it lower. Use `{}` in its place.",
                allow(now),
                now.setting
            ),
            None => format!("{needs}; your {}, and no occupancy has room for it all.", allow(now)),
        })
    }

    pub fn table(&self) -> Table {
        let (now, fitting) = (self.step_for(self.used), self.advice.as_ref().and(self.advised()));
        let row = |step: &Step| {
            let remark = match self.needed.saturating_sub(step.registers) {
                0 if Some(step) == fitting => "fits".to_owned(),
                0 => String::new(),
                over => format!("{over} too many"),
            };
            let remark = match (Some(step) == now, remark.is_empty()) {
                (true, true) => "now".to_owned(),
                (true, false) => format!("now; {remark}"),
                (false, _) => remark,
            };
            vec![
                step.waves.into(),
                step.registers.into(),
                Cell::Text(remark),
                Cell::Text(step.setting.clone()),
            ]
        };
        Table {
            columns: vec!["Occupancy", "Registers allowed", "This kernel", "Setting"],
            rows: self.steps.iter().map(row).collect(),
            is_ranked: true,
        }
    }
}
